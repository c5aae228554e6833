@import dev.countersign.reviewer.page.ListPages
@import dev.countersign.reviewer.page.Markup
@param ListPages.QueuePage page
!{String count = page.waiting().size() + (page.older() == null ? "" : "+");}
@template.layout(frame = page.frame(), title = page.waiting().isEmpty() ? "Queue" : "(" + count + ") Queue", tab = "queue", content = @`
  <p id="offline" class="banner warning" role="status" hidden>Countersign is not answering, so this list may be out of date.</p>
  <div id="queue">
    <h1>Waiting for review <span class="count">${count}</span></h1>
    @if(page.control().frozen() || page.control().diverged())
      <p class="banner warning"><strong>Commits are frozen.</strong> You can still decide; what is approved waits.</p>
    @elseif(!page.control().frozenAgents().isEmpty() && page.frame().reviewer().allTenants())
      <p class="banner warning"><strong>Frozen:</strong> ${Markup.text(String.join(", ", page.control().frozenAgents()))}. Their approved proposals wait.</p>
    @endif
    @if(page.waiting().isEmpty())
      <p class="card empty">Nothing is waiting. New proposals appear here by themselves.</p>
    @else
      @template.parts.proposals(frame = page.frame(), proposals = page.waiting(), older = page.older(), showState = false)
    @endif
    @if(!page.held().isEmpty())
      <h2>Approved, not yet committed</h2>
      @template.parts.proposals(frame = page.frame(), proposals = page.held(), older = null, showState = true)
    @endif
  </div>
  <p class="keys"><kbd>j</kbd> <kbd>k</kbd> move · <kbd>Enter</kbd> open · <kbd>h</kbd> history</p>
`)
