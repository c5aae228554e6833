@import dev.countersign.reviewer.page.HistoryPage
@import dev.countersign.model.proposal.State
@import dev.countersign.reviewer.text.Words
@param HistoryPage.Model page
@template.layout(frame = page.frame(), title = "History", tab = "history", content = @`
  <h1>History</h1>
  <form class="search" role="search" action="${page.frame().base()}/history">
    <label>Agent <input name="agent" value="${page.asked().get("agent")}" data-key="/" autocapitalize="off" spellcheck="false"></label>
    <label>Table <input name="table" value="${page.asked().get("table")}" autocapitalize="off" spellcheck="false"></label>
    <label>From (UTC) <input type="datetime-local" name="since" value="${page.asked().get("since")}"></label>
    <label>Until (UTC) <input type="datetime-local" name="until" value="${page.asked().get("until")}"></label>
    <label>State
      <select name="state">
        <option value="">Any</option>
        @for(State state : State.values())
          <option value="${state.code()}" selected="${state.code().equals(page.asked().get("state"))}">${Words.state(state)}</option>
        @endfor
      </select>
    </label>
    <button>Search</button>
  </form>
  @template.parts.refusal(problem = page.problem())
  @if(page.found().isEmpty())
    <p class="card empty">No proposal matches.</p>
  @else
    @template.parts.proposals(frame = page.frame(), proposals = page.found(), older = page.older())
  @endif
  <p class="keys"><kbd>/</kbd> search · <kbd>j</kbd> <kbd>k</kbd> move · <kbd>Enter</kbd> open · <kbd>q</kbd> queue</p>
`)
