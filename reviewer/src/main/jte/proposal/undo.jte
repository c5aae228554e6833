@import dev.countersign.reviewer.page.Dossier
@param Dossier dossier
@if(dossier.undoneBy() != null)
  <p id="undone" class="banner">It has since been <a href="${dossier.frame().proposal(dossier.undoneBy())}">undone</a>.</p>
@elseif(dossier.isCommitted() && dossier.rows() > 0)
  <form class="stack" method="post" action="${dossier.path()}/undo" autocomplete="off">
    <input type="hidden" name="csrf" value="${dossier.frame().csrf()}">
    <label><span>Reason to undo <span class="quiet">(the agent sees it)</span></span> <input name="intent" maxlength="1000"></label>
    <div class="buttons"><button id="undo">Undo…</button></div>
    <p class="quiet">You see what it would put back first. Nothing changes until that is approved.</p>
  </form>
@endif
