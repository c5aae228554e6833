@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.diff.Diff
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.effect.Operation
@import dev.countersign.reviewer.page.ProposalPageModel
@param ProposalPageModel model
@param Diff.Group group
@param List<Diff.Line> lines
!{Operation operation = lines.get(0).change().operation();}
!{boolean update = operation == Operation.UPDATE;}
<div class="scroll" tabindex="0" role="region" aria-label="Rows">
  <table class="grid ${operation.code()}">
    <thead>
      <tr>
        <th scope="col">row</th>
        @for(String column : group.columns())
          <th scope="col" class="${!update && group.numeric().contains(column) ? "number" : null}">${Markup.text(column)}@if(group.setAtCommit().contains(column)) <span class="tag">set at commit</span>@endif</th>
        @endfor
      </tr>
    </thead>
    @for(Diff.Line line : lines)
      !{Change change = line.change();}
      <tbody class="${line.highlight() == null ? null : "unusual"}">
        <tr>
          <th scope="row">
            @template.diff.leaveOut(model = model, line = line)
            <a href="${model.row(line)}">@if(update)${Markup.key(change)}@else#${line.ordinal() + 1}@endif</a>
            @if(group.caption() != null)<span class="caption">${Markup.cell(change.row().get(group.caption()))}</span>@endif
          </th>
          @for(String column : group.columns())
            <td data-column="${column}" class="${change.setAtCommit().contains(column) ? "late " : ""}${!update && group.numeric().contains(column) ? "number" : ""}">@template.diff.move(change = change, column = column)</td>
          @endfor
        </tr>
        @if(line.highlight() != null)
          <tr><td class="reason" colspan="${group.columns().size() + 1}"><b>Stands out:</b> ${Markup.text(line.highlight().reason())}</td></tr>
        @endif
      </tbody>
    @endfor
  </table>
</div>
