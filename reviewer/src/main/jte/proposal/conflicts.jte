@import java.util.Arrays
@import dev.countersign.reviewer.undo.BlamePage
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.LaterEdits
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.model.Row
@import dev.countersign.model.UndoConflict
@import dev.countersign.model.proposal.UndoOptions
@param ProposalPageModel model
!{Frame frame = model.frame();}
!{List<UndoConflict> conflicts = model.proposal().problem().conflicts();}
<section id="conflicts" class="callout card">
  <h2>What stands in the way</h2>
  @for(int i = 0; i < conflicts.size(); i++)
    !{UndoConflict conflict = conflicts.get(i);}
    !{LaterEdits.Editor editor = model.laterEdits().get(i);}
    !{String history = BlamePage.link(frame, conflict.table(), conflict.key());}
    !{List<Row> sides = Arrays.asList(conflict.before(), conflict.committed(), conflict.now());}
    <div class="conflict">
      <p>
        <span class="mono">
          @if(conflict.table() != null)${Markup.text(conflict.table().toString())}@endif
          @if(conflict.key() != null)
            @for(String column : conflict.key().columns()) <span class="key-name">${Markup.text(column)}</span> ${Markup.cell(conflict.key().get(column))}@endfor
          @endif
        </span>
        ${conflict.reason()}@if(!conflict.columns().isEmpty()): <span class="mono">${Markup.text(String.join(", ", conflict.columns()))}</span>@endif
        @if(conflict.detail() != null)<q>${Markup.text(conflict.detail())}</q>@endif
      </p>
      @if(sides.stream().anyMatch(side -> side != null))
        <div class="scroll" tabindex="0" role="region" aria-label="Its values">
          <table class="grid">
            <thead><tr><td></td><th scope="col">before</th><th scope="col">committed</th><th scope="col">now</th></tr></thead>
            @for(String column : conflict.columns())
              <tbody><tr>
                <th scope="row">${Markup.text(column)}</th>
                @for(Row side : sides)
                  <td>@if(side == null)<span class="token">no row</span>@else${Markup.value(side.get(column), null, Markup.AMPLE)}@endif</td>
                @endfor
              </tr></tbody>
            @endfor
          </table>
        </div>
      @endif
      @if(history != null || editor != null)
        <p class="quiet">
          @if(editor != null)
            Changed by <a href="${frame.proposal(editor.proposal())}">${Markup.text(editor.agent() + (editor.onBehalfOf() == null ? "" : " for " + editor.onBehalfOf()))}</a>, ${frame.fromNow(editor.at())}.
          @else
            No proposal that you can see accounts for it.
          @endif
          @if(history != null)<a href="${history}">The row's history</a>@endif
        </p>
      @endif
    </div>
  @endfor
  @if(model.proposal().submission().undoOptions().conflicts() != UndoOptions.Conflicts.SKIP)
    <form method="post" action="${model.path()}/undo-rest">
      <input type="hidden" name="csrf" value="${frame.csrf()}">
      <p><button id="undo-rest" data-key="u">Undo the rest…</button> <span class="quiet">These rows stay as they are. You see the rest first.</span></p>
    </form>
  @endif
</section>
