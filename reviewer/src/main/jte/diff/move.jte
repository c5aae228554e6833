@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.effect.Operation
@param Change change
@param String column
@param int longest = dev.countersign.reviewer.page.Markup.BRIEF
@if(!change.row().has(column))
  <span class="quiet">no such column</span>
@elseif(change.operation() == Operation.UPDATE && change.changed().contains(column))
  !{String before = change.before().get(column);}
  !{String after = change.after().get(column);}
  <span class="move"><del>${Markup.value(before, after, longest)}</del> <span class="becomes"><span class="arrow" role="img" aria-label="becomes">→</span> <ins>${Markup.value(after, before, longest)}</ins></span></span>
@else
  ${Markup.value(change.row().get(column), null, longest)}
@endif
