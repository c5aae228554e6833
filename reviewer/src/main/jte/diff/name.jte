@import dev.countersign.model.effect.Change
@import java.util.Collections
@import dev.countersign.reviewer.page.Markup
@param Change change
<span class="mono">
  ${Markup.text(change.table().toString())}
  @if(change.key() != null && Collections.disjoint(change.key().columns(), change.setAtCommit()))
    ${Markup.key(change)}
  @else
    @for(String column : change.row().columns().stream().filter(each -> !change.setAtCommit().contains(each)).limit(4).toList())
      <span class="key-name">${Markup.text(column)}</span>&nbsp;${Markup.cell(change.row().get(column))}
    @endfor
  @endif
</span>
