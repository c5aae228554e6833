@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.diff.Diff
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@param ProposalPageModel model
!{Diff diff = model.diff();}
<section id="odd-rows" class="callout">
  <h2>${Nouns.count(diff.oddRows(), "row")} ${diff.oddRows() == 1 ? "stands" : "stand"} out</h2>
  <ul>
    @for(Diff.Line line : diff.oddest())
      !{Change change = line.change();}
      !{String column = line.oddity().column();}
      <li>
        <a class="mono" href="${model.row(line)}">${Markup.text(change.table().toString())} ${Markup.key(change)}</a>
        @if(change.row().has(column))
          <span class="mono"><b>${Markup.text(column)}</b> @template.diff.move(change = change, column = column)</span>
        @endif
        <span class="reason">${Markup.text(line.oddity().reason())}</span>
      </li>
    @endfor
  </ul>
  @if(diff.oddRows() > diff.oddest().size())
    <p>The other ${Nouns.number(diff.oddRows() - diff.oddest().size())} come first in their tables below.</p>
  @endif
</section>
