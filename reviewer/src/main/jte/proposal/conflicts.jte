@import dev.countersign.reviewer.undo.BlamePage
@import dev.countersign.model.UndoConflict
@import dev.countersign.reviewer.page.Frame
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@param Frame frame
@param List<UndoConflict> conflicts
<section id="conflicts" class="callout card">
  <h2>What stands in the way</h2>
  <ul>
    @for(UndoConflict conflict : conflicts)
      !{String history = BlamePage.link(frame, conflict.table(), conflict.key());}
      <li>
        <span class="mono">
          @if(conflict.table() != null)${Markup.text(conflict.table().toString())}@endif
          @if(conflict.key() != null)
            @for(String column : conflict.key().columns()) <span class="key-name">${Markup.text(column)}</span> ${Markup.cell(conflict.key().get(column))}@endfor
          @endif
        </span>
        <span>${conflict.kind().phrase()}@if(!conflict.columns().isEmpty()): <span class="mono">${Markup.text(String.join(", ", conflict.columns()))}</span>@endif</span>
        @if(conflict.detail() != null)<q>${Markup.text(conflict.detail())}</q>@endif
        @if(history != null)<a href="${history}">Blame</a>@endif
      </li>
    @endfor
  </ul>
</section>
