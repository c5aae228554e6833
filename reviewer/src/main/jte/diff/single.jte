@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.diff.Diff
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.model.effect.Operation
@import dev.countersign.reviewer.page.ProposalPageModel
@param ProposalPageModel model
@param Diff.Line line
!{Change change = line.change();}
!{List<String> unchanged = change.row().columns().stream().filter(column -> !change.changed().contains(column)).toList();}
<p class="row-name">
  <a href="${model.row(line)}">@if(change.operation() == Operation.UPDATE)<span class="mono">${Markup.key(change)}</span>@else Open the row@endif</a>
  @if(line.highlight() != null)<span class="tag caution">stands out</span> <span class="reason">${Markup.text(line.highlight().reason())}</span>@endif
  @template.diff.leaveOut(model = model, line = line, worded = true)
</p>
@template.diff.cells(change = change, columns = change.changed())
@if(!unchanged.isEmpty())
  <details>
    <summary>${Nouns.count(unchanged.size(), "unchanged column")}</summary>
    @template.diff.cells(change = change, columns = unchanged)
  </details>
@endif
