@import dev.countersign.model.effect.Change
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@param Change change
@param List<String> columns
@param int longest = dev.countersign.reviewer.page.Markup.AMPLE
<dl class="cells ${change.operation().code()}">
  @for(String column : columns)
    <div class="${change.setAtCommit().contains(column) ? "late" : null}">
      <dt>${Markup.text(column)}</dt>
      <dd>
        @template.diff.move(change = change, column = column, longest = longest)
        @if(change.setAtCommit().contains(column))<span class="tag">set at commit</span>@endif
      </dd>
    </div>
  @endfor
</dl>
