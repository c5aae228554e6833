@import dev.countersign.reviewer.fix.FixPage
@import dev.countersign.reviewer.page.Markup
@param FixPage.Model page
@template.layout(frame = page.frame(), title = "Propose a fix", tab = "agents", content = @`
  <form class="card stack fix-form" method="post" action="${page.frame().base()}/fix" autocomplete="off">
    <h1>Propose a fix</h1>
    @template.parts.refusal(problem = page.refusal())
    <p>It runs with the role, limits and rules of <b>${Markup.text(page.agent())}</b>. Unless one of those rules approves it, you see its exact effect next, and someone else must approve that.</p>
    <input type="hidden" name="csrf" value="${page.frame().csrf()}">
    <input type="hidden" name="agent" value="${page.agent()}">
    <input type="hidden" name="key" value="${page.key()}">
    <label><span>SQL <span class="quiet">(several statements commit together)</span></span> <textarea class="mono" name="sql" rows="8" spellcheck="false" autocapitalize="off" required autofocus>${page.sql()}</textarea></label>
    <label>Why <input name="intent" value="${page.intent()}" maxlength="1000" required></label>
    @if(page.hasTenants())
      <div class="search">
        <label>Tenant <input name="tenant" value="${page.place().tenant()}" readonly="${!page.frame().reviewer().allTenants()}"></label>
        <label>Workspace <input name="workspace" value="${page.place().workspace()}"></label>
      </div>
    @endif
    <div class="buttons"><button id="propose" class="primary">Propose</button></div>
  </form>
`)
