@import dev.countersign.reviewer.incident.AgentPages
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.reviewer.text.Words
@param AgentPages.AgentPage page
!{Frame frame = page.frame();}
!{String name = page.agent().name();}
@template.layout(frame = frame, title = name, tab = "agents", content = @`
  <header class="actions">
    <h1>${Markup.text(name)}</h1>
    @template.parts.agentActions(frame = frame, agent = page.agent(), mayFreeze = page.mayFreeze())
  </header>
  <form class="search span" role="search" action="${frame.base()}/agents/activity">
    <input type="hidden" name="agent" value="${name}">
    <label>From (UTC) <input type="datetime-local" step="1" name="since" value="${Words.field(page.since())}" data-key="/" required></label>
    <label>Until (UTC), or now <input type="datetime-local" step="1" name="until" value="${Words.field(page.until())}"></label>
    <button id="show">Show</button>
  </form>
  <form class="search span card undo-span" method="post" action="${frame.base()}/proposals/undo?since=${page.since().toString()}&until=${page.until() == null ? "" : page.until().toString()}" autocomplete="off">
    <input type="hidden" name="csrf" value="${frame.csrf()}">
    <input type="hidden" name="agent" value="${name}">
    <p>Reverse all that it committed from <b>${Words.time(page.since())}</b> until <b>${page.until() == null ? "now" : Words.time(page.until())}</b>. You see what would be put back first, and nothing changes until that is approved.</p>
    <label><span>Reason <span class="quiet">(the agent sees it)</span></span> <input name="intent" maxlength="1000" data-key="u"></label>
    <button id="undo">Undo this span…</button>
  </form>
  <h2>What it proposed in that time</h2>
  @if(page.proposals().isEmpty())
    <p class="card empty">Nothing.</p>
  @else
    @template.parts.proposals(frame = frame, proposals = page.proposals(), older = page.older())
  @endif
  <p class="keys"><kbd>/</kbd> span · <kbd>u</kbd> undo · <kbd>j</kbd> <kbd>k</kbd> move · <kbd>a</kbd> agents</p>
`)
