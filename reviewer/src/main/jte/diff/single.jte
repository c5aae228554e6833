@import dev.countersign.rules.effect.Change
@import dev.countersign.reviewer.diff.Diff
@import dev.countersign.reviewer.page.Dossier
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.rules.text.Nouns
@import dev.countersign.rules.effect.Operation
@param Dossier dossier
@param Diff.Line line
!{Change change = line.change();}
!{List<String> unchanged = change.row().columns().stream().filter(column -> !change.changed().contains(column)).toList();}
<p class="row-name">
  <a href="${dossier.row(line)}">@if(change.operation() == Operation.UPDATE)<span class="mono">${Markup.key(change)}</span>@else Open the row@endif</a>
  @if(line.oddity() != null)<span class="tag caution">stands out</span> <span class="reason">${Markup.text(line.oddity().reason())}</span>@endif
</p>
@template.diff.cells(change = change, columns = change.changed())
@if(!unchanged.isEmpty())
  <details>
    <summary>${Nouns.count(unchanged.size(), "unchanged column")}</summary>
    @template.diff.cells(change = change, columns = unchanged)
  </details>
@endif
