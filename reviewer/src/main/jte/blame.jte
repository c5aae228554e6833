@import dev.countersign.reviewer.undo.BlamePage
@import dev.countersign.model.effect.Change
@import dev.countersign.model.proposal.Decision
@import java.util.Map
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.reviewer.text.Words
@param BlamePage.Model page
@template.layout(frame = page.frame(), title = "Blame", tab = "blame", content = @`
  <h1>Who changed this row?</h1>
  @template.parts.refusal(problem = page.refusal())
  <form class="search" role="search" action="${page.frame().base()}/blame">
    <label>Table <input name="table" value="${page.table()}" placeholder="public.orders" required></label>
    @for(Map.Entry<String, String> part : page.key().entrySet())
      <label><span class="mono">${Markup.text(part.getKey())}</span> <input name="key.${part.getKey()}" value="${part.getValue()}"></label>
    @endfor
    <button id="find">${page.key().isEmpty() ? "Next" : "Find"}</button>
  </form>
  @if(page.items() != null)
    <div id="blame" class="blame">
      @for(BlamePage.Item item : page.items())
        !{Proposal proposal = item.shown();}
        <section class="table card">
          <header>
            <h2><a href="${page.frame().proposal(proposal.id())}">${Markup.text(item.headline())}</a></h2>
            <p class="meta">
              @template.parts.origin(frame = page.frame(), proposal = proposal)
              <span>committed ${Words.time(item.entry().committedAt())}</span>
              @if(proposal.submission().isUndo())<span class="tag">undo</span>@endif
              @if(item.entry().undoneBy() != null)<a href="${page.frame().proposal(item.entry().undoneBy())}">undone since</a>@endif
            </p>
            @if(proposal.submission().intent() != null)
              <p>${proposal.submission().requestedBy() == null ? "The agent said" : "The reviewer said"} <q>${Markup.text(proposal.submission().intent())}</q> <span class="tag">unverified claim</span></p>
            @endif
            @for(Decision decision : proposal.decisions())
              @if(decision.revision() == proposal.revision())
                <p>Approved by <b>${Markup.text(decision.by())}</b>@if(decision.comment() != null): <q>${Markup.text(decision.comment())}</q>@endif</p>
              @endif
            @endfor
          </header>
          @for(Change change : item.entry().changes())
            <h3>
              <span class="operation ${change.operation().code()}">${change.operation().code()}</span>
              <span class="mono">${Markup.text(change.table().toString())} ${Markup.key(change)}</span>
              @if(change.sideEffect())<span class="tag caution">${change.byTrigger() ? "by trigger" : "side effect"}</span>@endif
            </h3>
            @template.diff.cells(change = change, columns = change.changed())
          @endfor
        </section>
      @endfor
      @if(page.items().isEmpty())
        <p class="card empty">No proposal that you can see has changed this row.</p>
      @endif
      @if(page.older() != null)
        <p><a class="button" href="${page.older()}">Older</a></p>
      @endif
      <p class="quiet">Writes that did not go through Countersign are not recorded.</p>
    </div>
  @endif
`)
