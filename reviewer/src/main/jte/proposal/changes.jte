@import dev.countersign.reviewer.diff.Diff
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.model.effect.SchemaChange
@param ProposalPageModel model
!{Diff diff = model.diff();}
!{SchemaChange schemaChange = model.proposal().effect().map(effect -> effect.schemaChange()).orElse(null);}
@if(schemaChange != null)
  @template.proposal.schemaChange(change = schemaChange)
@elseif(model.rows() > 0)
  <section id="changes">
    @if(model.job() != null)
      <h2>Sample batches</h2>
    @else
      <h2>${model.isCommitted() ? "What changed" : model.proposal().state().isFinal() ? "What would have changed" : "What would change"} <span class="count">${Nouns.count(model.rows(), "row")}</span></h2>
    @endif
    @if(model.masked())
      <p class="quiet">Personal data is masked for you, and left out of the sums and of the search for unusual rows.</p>
    @endif
    @if(!model.lostAnnotations().isEmpty())
      <p class="quiet">Masks are wider than usual, because ${Markup.text(String.join(", ", model.lostAnnotations()))} held personal data and cannot be found. An operator can mend that with <code>countersign annotate</code>.</p>
    @endif
    @if(diff == null)
      <p class="card empty">The rows of this preview are not kept.</p>
    @else
      @for(Diff.Section section : diff.sections())
        <section class="table card">
          @template.diff.heading(section = section)
          @for(Diff.Group group : section.groups())
            !{int shown = group.number() >= 40 ? 0 : group.lines().size() <= 12 ? group.lines().size() : 8;}
            <div class="group">
              @if(section.groups().size() > 1)
                <h4>${Nouns.count(group.lines().size(), "row")}: <span class="mono">${Markup.text(String.join(", ", group.lines().get(0).change().changed()))}</span></h4>
              @endif
              @if(shown > 0 && group.lines().size() == 1)
                @template.diff.single(model = model, line = group.lines().get(0))
              @elseif(shown > 0)
                @template.diff.trends(group = group)
                @template.diff.grid(model = model, group = group, lines = group.lines().subList(0, shown))
              @endif
              @if(shown < group.lines().size())
                <a class="more" href="${model.rows(group, 0)}">Show all ${Nouns.count(group.lines().size(), "row")}</a>
              @endif
            </div>
          @endfor
        </section>
      @endfor
      @if(model.mayLeaveOutAny())
        <p class="quiet">Tick rows to leave them out. That makes a new revision without them and their side effects.</p>
      @endif
    @endif
  </section>
@endif
