@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.reviewer.diff.Drift
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.text.Words
@param ProposalPageModel model
!{Drift drift = model.drift();}
!{int most = 10;}
<section id="drift" class="callout">
  <h2>${drift == null ? "This is a new revision" : "What differs from revision " + drift.earlierRevision()}</h2>
  <p>${Words.cause(model.cause())}@if(drift != null && drift.isEmpty()) The rows and their values are the same.@endif</p>
  @if(model.leaveOutFailed())
    <p><b>${Markup.text(model.terms().why())}</b></p>
  @endif
  @if(drift != null && !drift.isEmpty())
    <ul>
      @for(Change change : drift.added().stream().limit(most).toList())
        <li><span>Now also ${change.operation().code()}s</span> @template.diff.name(change = change)</li>
      @endfor
      @for(Change change : drift.dropped().stream().limit(most).toList())
        <li><span>No longer ${change.operation().code()}s</span> @template.diff.name(change = change)</li>
      @endfor
      @for(Drift.Altered altered : drift.altered().stream().limit(most).toList())
        <li>
          @template.diff.name(change = altered.now())
          @for(String column : altered.columns())
            <span class="versions">
              <b class="mono">${Markup.text(column)}</b>
              <span><span class="quiet">was</span> @template.diff.move(change = altered.then(), column = column)</span>
              <span><span class="quiet">now</span> @template.diff.move(change = altered.now(), column = column)</span>
            </span>
          @endfor
        </li>
      @endfor
    </ul>
    <p class="quiet">Rows: ${Nouns.number(drift.added().size())} new, ${Nouns.number(drift.dropped().size())} gone, ${Nouns.number(drift.altered().size())} different, ${Nouns.number(drift.same())} as approved.@if(Math.max(drift.added().size(), Math.max(drift.dropped().size(), drift.altered().size())) > most) The first ${most} of each are listed.@endif</p>
  @endif
</section>
