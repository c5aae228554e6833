@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.model.proposal.Statement
@import dev.countersign.model.proposal.StatementResult
@param Proposal proposal
@param int index
!{Statement statement = proposal.submission().statements().get(index);}
!{long lines = statement.sql().lines().count();}
!{StatementResult result = index < proposal.results().size() ? proposal.results().get(index) : null;}
<div class="statement">
  <pre tabindex="0">${Markup.sql(statement.sql())}</pre>
  <ul class="parameters">
    @if(lines > 10 || statement.sql().length() > 600)<li class="tag caution">${Nouns.count(lines, "line")}, ${Nouns.count(statement.sql().length(), "character")}</li>@endif
    @if(statement.name() != null)<li>named statement <code>${Markup.text(statement.name())}</code></li>@endif
    @for(int i = 0; i < statement.params().size(); i++)
      <li><code class="sql-value">${"$" + (i + 1)}</code> = @if(statement.secretParams().contains(i + 1))<span class="token masked">secret</span>@else${Markup.parameter(statement.params().get(i))}@endif</li>
    @endfor
    @if(statement.expectRows() != null)<li>expects ${Nouns.count(statement.expectRows(), "row")}</li>@endif
    @if(result != null && proposal.submission().statements().size() > 1)<li>${Nouns.count(result.rowCount(), "row")}</li>@endif
    @if(result != null && result.returning() != null && !result.returning().isEmpty())
      <li>returns ${Markup.text(String.join(", ", result.returning().get(0).columns()))} to the agent</li>
    @endif
  </ul>
</div>
