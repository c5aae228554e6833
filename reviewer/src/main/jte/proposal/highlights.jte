@import dev.countersign.reviewer.diff.Diff
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.page.ProposalPageModel
@param ProposalPageModel model
!{List<Diff.Line> lines = model.diff().highlighted();}
!{int most = Math.min(lines.size(), 3);}
<section id="highlights" class="callout">
  <h2>${Nouns.count(lines.size(), "row")} ${lines.size() == 1 ? "stands" : "stand"} out</h2>
  <ul>
    @for(Diff.Line line : lines.subList(0, most))
      <li>
        <a href="${model.row(line)}">@template.diff.name(change = line.change())</a>
        <span class="reason">${Markup.text(line.highlight().reason())}</span>
      </li>
    @endfor
  </ul>
  @if(lines.size() > most)
    <p>The other ${Nouns.number(lines.size() - most)} come first in their tables below.</p>
  @endif
</section>
