@import dev.countersign.reviewer.queue.AlikeGroup
@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.decision.Decisions
@import dev.countersign.reviewer.decision.Eligibility
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.model.effect.Operation
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.reviewer.queue.QueuePages
@import dev.countersign.model.Reversibility
@import dev.countersign.reviewer.queue.Waiting
@param QueuePages.AlikePage page
!{Frame frame = page.frame();}
!{AlikeGroup group = page.group();}
!{String title = Nouns.count(group.usual().size(), "alike proposal");}
@template.layout(frame = frame, title = title, tab = "queue", content = @`
  <form class="proposal" method="post" action="${frame.base()}/alike" autocomplete="off">
    <header>
      <p class="meta">@template.parts.origin(frame = frame, proposal = group.first().proposal())</p>
      <h1>${title}</h1>
      <p class="quiet">${Markup.text(group.first().proposal().verification().get().review().why())}</p>
    </header>
    <div class="evidence">
      @if(!group.unusual().isEmpty())
        <h2>Set apart, and not decided here</h2>
        <ol id="set-apart" class="proposals card">@template.queue.unusual(frame = frame, group = group)</ol>
      @endif
      <h2>What they have in common</h2>
      <section id="common" class="table card">
        @for(AlikeGroup.RowKind kind : group.kinds())
          <h3>
            <span class="operation ${kind.sample().operation().code()}">${kind.sample().operation().code()}</span>
            <span class="mono">${Markup.text(kind.sample().table().toString())}</span>
            @if(kind.sample().sideEffect())<span class="tag caution">side effect</span>@endif
          </h3>
          @if(!kind.ranges().isEmpty())
            <ul class="trends">@for(String range : kind.ranges())<li>${Markup.text(range)}</li>@endfor</ul>
          @endif
          @if(!kind.same().isEmpty())
            @template.diff.cells(change = kind.sample(), columns = kind.same())
          @endif
        @endfor
      </section>
      <h2>Where they differ <span class="count">${Nouns.count(group.rows(), "row")}</span></h2>
      <ol id="members" class="members card">
        @for(Waiting member : group.usual())
          !{Proposal proposal = member.proposal();}
          !{String obstacle = Eligibility.whyNot(proposal, frame.reviewer()).orElse(null);}
          <li>
            <label class="check">
              <input type="checkbox" name="item.${proposal.id().toString()}" value="${member.digest()}" checked="${obstacle == null}" data-stop>
              <span>
                @for(Change change : member.changes())
                  <span class="glimpse">
                    @if(group.kinds().size() > 1)<span class="operation ${change.operation().code()}">${change.operation().code()}</span> <span class="cell">${Markup.text(change.table().name())}</span>@endif
                    @if(change.operation() == Operation.UPDATE)<span class="cell">${Markup.key(change)}</span>@endif
                    @template.queue.values(change = change, columns = group.differing(change))
                  </span>
                @endfor
                @if(proposal.submission().intent() != null)<q class="quiet">${Markup.cell(proposal.submission().intent())}</q>@endif
                @if(obstacle != null)<span class="quiet">${Markup.text(obstacle)}</span>@endif
              </span>
            </label>
            <a href="${frame.proposal(proposal.id())}">Open</a>
          </li>
        @endfor
      </ol>
    </div>
    <aside>
      <section id="decision" class="decision card stack" tabindex="-1" data-key="d">
        <h2>Your decision on those ticked</h2>
        @if(group.first().proposal().reversible().isPresent())
          !{Reversibility.Verdict verdict = group.first().proposal().reversible().get().verdict();}
          <p class="${verdict == Reversibility.Verdict.EXACT ? "banner" : "banner warning"}">Of each one: <b>${verdict.sentence()}</b></p>
        @endif
        <input type="hidden" name="csrf" value="${frame.csrf()}">
        <button formmethod="dialog" hidden>Enter in a checkbox decides nothing</button>
        <label><span>Comment <span class="quiet">(optional; the agent sees it)</span></span> <textarea name="comment" rows="2" maxlength="${Decisions.LONGEST_COMMENT}"></textarea></label>
        <div class="buttons">
          <button id="approve" class="primary" name="decision" value="approve">Approve</button>
          <button id="decline" name="decision" value="decline">Decline</button>
        </div>
        <p class="quiet">Each is an ordinary decision on the effect shown here. Words in quotes are unverified claims.</p>
        @template.queue.suggest()
      </section>
      <p class="keys"><kbd>j</kbd> <kbd>k</kbd> move · <kbd>Space</kbd> tick · <kbd>d</kbd> decision · <kbd>q</kbd> queue</p>
    </aside>
  </form>
`)
