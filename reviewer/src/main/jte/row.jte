@import dev.countersign.reviewer.undo.BlamePage
@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.decision.LeaveOuts
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.reviewer.page.ProposalPages
@param ProposalPages.RowPage page
!{ProposalPageModel model = page.model();}
!{Change change = page.line().change();}
@template.layout(frame = model.frame(), title = "A row of " + change.table(), content = @`
  <p><a href="${model.path()}">← ${Markup.text(model.headline())}</a></p>
  <h1>One row, in full</h1>
  @if(page.line().highlight() != null)
    <p class="banner warning"><strong>Stands out:</strong> ${Markup.text(page.line().highlight().reason())}</p>
  @endif
  <section class="table card">
    <h3>
      <span class="operation ${change.operation().code()}">${change.operation().code()}</span>
      <span class="mono">${Markup.text(change.table().toString())} ${Markup.key(change)}</span>
      @if(change.sideEffect())<span class="tag caution">side effect</span>@endif
    </h3>
    @template.diff.cells(change = change, columns = change.row().columns(), longest = Markup.WHOLE)
  </section>
  @if(model.mayLeaveOut(page.line()))
    <p>@template.diff.leaveOut(model = model, line = page.line(), worded = true)</p>
    @template.proposal.leaveOut(model = model)
  @elseif(model.mayApprove())
    <p class="quiet">This row cannot be left out. ${LeaveOuts.obstacle(model.proposal(), change).orElse("It is the only row that the statements change.")}</p>
  @endif
  !{String history = BlamePage.link(model.frame(), change.table(), change.key());}
  @if(history != null)
    <p><a id="blame-link" class="button" href="${history}">Who changed this row?</a></p>
  @endif
`)
