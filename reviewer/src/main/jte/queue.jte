@import dev.countersign.reviewer.queue.AlikeGroup
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.model.proposal.Headline
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.queue.QueuePages
@param QueuePages.QueuePage page
!{Frame frame = page.frame();}
!{String count = page.size() + (page.older() == null ? "" : "+");}
@template.layout(frame = frame, title = page.size() == 0 ? "Queue" : "(" + count + ") Queue", tab = "queue", content = @`
  <div id="queue">
    <h1>Waiting for review <span class="count">${count}</span></h1>
    @if(page.size() == 0)
      <p class="card empty">Nothing is waiting. New proposals appear here by themselves.</p>
    @endif
    @for(AlikeGroup group : page.groups())
      @if(group.size() > 1)
        <section class="alike card">
          <ol class="proposals">
            @template.queue.unusual(frame = frame, group = group)
            @if(!group.usual().isEmpty())
              <li>
                <a class="group" href="${page.link(group)}" data-stop>
                  <span class="summary">
                    <span class="headline">${Nouns.number(group.usual().size())} alike: ${Markup.text(Headline.of(group.first().proposal(), false))}</span>
                    <span class="meta">@template.parts.origin(frame = frame, proposal = group.first().proposal(), linked = false)</span>
                    @for(AlikeGroup.RowKind kind : group.kinds())
                      @for(String range : kind.ranges())<span class="glimpse">${Markup.text(range)}</span>@endfor
                    @endfor
                  </span>
                  <span class="button">Review together</span>
                </a>
              </li>
            @endif
          </ol>
        </section>
      @endif
    @endfor
    @if(page.groups().stream().anyMatch(each -> each.size() == 1))
      <ol class="proposals card">
        @for(AlikeGroup group : page.groups())
          @if(group.size() == 1)
            @template.parts.proposal(frame = frame, proposal = group.first().proposal(), row = group.first().firstRow().orElse(null))
          @endif
        @endfor
      </ol>
    @endif
    @if(page.older() != null)
      <p><a class="button" href="${frame.base()}/?cursor=${page.older()}">Older</a></p>
    @endif
    @if(!page.held().isEmpty())
      <h2>Approved, not yet committed</h2>
      @template.parts.proposals(frame = frame, proposals = page.held(), older = null)
    @endif
  </div>
  <p class="keys"><kbd>j</kbd> <kbd>k</kbd> move · <kbd>Enter</kbd> open · <kbd>h</kbd> history · <kbd>a</kbd> agents</p>
`)
