@import dev.countersign.model.effect.Change
@import dev.countersign.model.text.Excerpt
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.model.effect.Operation
@param Change change
@param String column
@param int longest = dev.countersign.reviewer.page.Markup.BRIEF
@if(!change.row().has(column))
  <span class="quiet">no such column</span>
@elseif(change.operation() == Operation.UPDATE && change.changed().contains(column))
  !{String before = change.before().get(column);}
  !{String after = change.after().get(column);}
  !{List<Excerpt> excerpts = Excerpt.between(before, after);}
  @if(!excerpts.isEmpty())
    !{int most = Math.min(excerpts.size(), longest / 8);}
    <ul class="edits" aria-label="${Nouns.count(excerpts.size(), "edit")}">
      @for(Excerpt excerpt : excerpts.subList(0, most))
        <li>
          @if(!excerpt.path().isEmpty())<b>${Markup.text(excerpt.path())}</b>@endif
          @template.diff.pair(before = excerpt.before(), after = excerpt.after(), absent = "absent", longest = Math.max(longest, Markup.AMPLE))
        </li>
      @endfor
      @if(most < excerpts.size())<li class="tag caution">${Nouns.count(excerpts.size() - most, "more edit")}: open the row</li>@endif
    </ul>
  @endif
  @if(excerpts.isEmpty() || longest == Markup.WHOLE)
    @template.diff.pair(before = before, after = after, absent = "NULL", longest = longest)
  @endif
@else
  ${Markup.value(change.row().get(column), null, longest)}
@endif
