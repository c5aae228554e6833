@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.model.proposal.Statement
@import dev.countersign.model.proposal.Submission
@import java.util.UUID
@param ProposalPageModel model
!{Submission submission = model.proposal().submission();}
!{List<Statement> statements = submission.statements();}
!{int open = statements.size() <= 4 ? statements.size() : 3;}
<section class="request card" aria-label="What was asked">
  @if(submission.intent() != null)
    <div class="intent">
      <h2>${submission.requestedBy() != null ? "The reviewer says" : submission.agent().onBehalfOf() == null ? "The agent says" : "The proposer says"} <span class="tag">unverified claim</span></h2>
      <blockquote tabindex="${submission.intent().length() > 300 ? "0" : null}">${Markup.text(submission.intent())}</blockquote>
    </div>
  @endif
  <div>
    @if(submission.isUndo())
      <h2>Undoes</h2>
      <p>@for(UUID undone : submission.undoes())<a href="${model.frame().proposal(undone)}"><code>${undone.toString().substring(0, 8)}</code></a> @endfor</p>
    @else
      <h2>SQL@if(statements.size() > 1), ${Nouns.count(statements.size(), "statement")} in one transaction@endif</h2>
    @endif
    @for(int i = 0; i < open; i++)
      @template.proposal.statement(proposal = model.proposal(), index = i)
    @endfor
    @if(open < statements.size())
      <details>
        <summary>${Nouns.count(statements.size() - open, "more statement")}</summary>
        @for(int i = open; i < statements.size(); i++)
          @template.proposal.statement(proposal = model.proposal(), index = i)
        @endfor
      </details>
    @endif
  </div>
  @if(model.terms() != null)
    <div>
      <h2>Why a person ${model.proposal().state().isFinal() ? "was" : "is"} asked</h2>
      <p>${Markup.text(model.terms().why())}</p>
    </div>
  @endif
</section>
