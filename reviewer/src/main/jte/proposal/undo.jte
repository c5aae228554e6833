@import dev.countersign.reviewer.page.ProposalPageModel
@param ProposalPageModel model
@if(model.undoneBy() != null)
  <p id="undone" class="banner">It has since been <a href="${model.frame().proposal(model.undoneBy())}">undone</a>.</p>
@elseif(model.job() != null || model.isCommitted() && model.rows() > 0)
  <form class="stack" method="post" action="${model.path()}/undo" autocomplete="off">
    <input type="hidden" name="csrf" value="${model.frame().csrf()}">
    <label><span>Reason to undo <span class="quiet">(the agent sees it)</span></span> <input name="intent" maxlength="1000"></label>
    <label class="check"><input type="checkbox" name="triggers" value="off"> <span>With triggers off <span class="quiet">(for rows that a trigger would alter on their way back)</span></span></label>
    <div class="buttons"><button id="undo">Undo…</button></div>
    <p class="quiet">You see what it would put back first. Nothing changes until that is approved.</p>
  </form>
@endif
