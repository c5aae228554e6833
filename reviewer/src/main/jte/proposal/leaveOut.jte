@import dev.countersign.reviewer.page.ProposalPageModel
@param ProposalPageModel model
@if(model.mayLeaveOutAny())
  <form id="choice" class="leaving-out" method="post" action="${model.path()}/leave-out">
    <input type="hidden" name="csrf" value="${model.frame().csrf()}">
    <input type="hidden" name="digest" value="${model.digest()}">
    <button>Leave out the ticked rows</button>
    <span class="quiet">This makes a new revision without them and their side effects, for you to approve.</span>
  </form>
@endif
