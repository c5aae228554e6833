@import dev.countersign.reviewer.page.Markup
@param String before
@param String after
@param String absent
@param int longest
<span class="move"><del>@if(before == null)<span class="token">${absent}</span>@else${Markup.value(before, after, longest)}@endif</del> <span class="becomes"><span class="arrow" role="img" aria-label="becomes">→</span> <ins>@if(after == null)<span class="token">${absent}</span>@else${Markup.value(after, before, longest)}@endif</ins></span></span>
