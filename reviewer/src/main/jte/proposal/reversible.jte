@import dev.countersign.model.Reversibility
@import dev.countersign.reviewer.page.Markup
@param Reversibility reversible
!{String tone = switch (reversible.verdict()) { case EXACT -> ""; case PARTLY -> "warning"; case NO -> "danger"; };}
!{int shown = Math.min(reversible.notRestored().size(), 4);}
<div id="reversible" class="banner ${tone}" data-verdict="${reversible.verdict().code()}">
  <b>${reversible.verdict().sentence()}</b>
  @for(Reversibility.Item item : reversible.notRestored().subList(0, shown))
    <div>${Markup.text(item.sentence())}</div>
  @endfor
  @if(shown < reversible.notRestored().size())
    <details>
      <summary>${reversible.notRestored().size() - shown} more</summary>
      @for(Reversibility.Item item : reversible.notRestored().subList(shown, reversible.notRestored().size()))
        <div>${Markup.text(item.sentence())}</div>
      @endfor
    </details>
  @endif
</div>
