@import dev.countersign.rules.effect.Change
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.rules.effect.Operation
@param Change change
@param String column
@param boolean whole = false
@if(!change.row().has(column))
  <span class="quiet">no such column</span>
@elseif(change.operation() == Operation.UPDATE && change.changed().contains(column))
  !{String before = change.before().get(column);}
  !{String after = change.after().get(column);}
  <span class="move"><del>${whole ? Markup.whole(before, after) : Markup.cell(before, after)}</del> <span class="becomes"><span class="arrow" role="img" aria-label="becomes">→</span> <ins>${whole ? Markup.whole(after, before) : Markup.cell(after, before)}</ins></span></span>
@else
  ${whole ? Markup.whole(change.row().get(column), null) : Markup.cell(change.row().get(column))}
@endif
