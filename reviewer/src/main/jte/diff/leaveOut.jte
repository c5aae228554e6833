@import dev.countersign.reviewer.diff.Diff
@import dev.countersign.reviewer.page.ProposalPageModel
@param ProposalPageModel model
@param Diff.Line line
@param boolean worded = false
@if(model.mayLeaveOut(line))
  <label class="leave-out" title="Leave this row out"><input type="checkbox" form="choice" name="row.${line.ordinal()}" aria-label="Leave out row ${line.ordinal() + 1}">@if(worded) leave out@endif</label>
@endif
