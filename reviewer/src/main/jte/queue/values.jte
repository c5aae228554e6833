@import dev.countersign.model.effect.Change
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@param Change change
@param List<String> columns
@for(String column : columns)
  <span class="${change.setAtCommit().contains(column) ? "cell late" : "cell"}"><span class="key-name">${Markup.text(column)}</span> @template.diff.move(change = change, column = column)</span>
@endfor
