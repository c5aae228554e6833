@import java.util.List
@import dev.countersign.model.text.Nouns
@import dev.countersign.model.effect.Operation
@import dev.countersign.model.proposal.Proposal
@param Proposal proposal
@if(proposal.submission().isJob())
  <span class="tag">job</span>
@endif
@for(Operation operation : List.of(Operation.DELETE, Operation.UPDATE, Operation.INSERT))
  !{int rows = proposal.effect().stream().flatMap(effect -> effect.tables().stream()).filter(count -> count.operation() == operation).mapToInt(count -> count.rows()).sum();}
  @if(rows > 0 && !proposal.submission().isJob())
    <span class="operation ${operation.code()}">${operation.code()} ${Nouns.number(rows)}</span>
  @endif
@endfor
