@import dev.countersign.reviewer.diff.Diff
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.reviewer.text.Words
@param Diff.Group group
@if(!group.trends().isEmpty())
  <ul class="trends">
    @for(Diff.Trend trend : group.trends())
      <li>
        <b class="mono">${Markup.text(trend.column())}</b>
        @if(group.setAtCommit().contains(trend.column()))<span class="tag">set at commit</span>@endif
        @if(trend.rule() != null)<span>${Markup.text(trend.rule())}</span>@endif
        @if(trend.sumBefore() != null && trend.sumAfter() != null)
          <span class="sum">sum ${Words.amount(trend.sumBefore())} → ${Words.amount(trend.sumAfter())} <b>(${Words.difference(trend.sumBefore(), trend.sumAfter())})</b></span>
        @elseif(trend.sumBefore() != null || trend.sumAfter() != null)
          <span class="sum">sum ${Words.amount(trend.sumBefore() != null ? trend.sumBefore() : trend.sumAfter())}</span>
        @endif
      </li>
    @endfor
  </ul>
@endif
