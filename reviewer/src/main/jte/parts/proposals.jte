@import dev.countersign.reviewer.decision.Eligibility
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.model.proposal.Headline
@import java.util.List
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.model.proposal.State
@import dev.countersign.model.proposal.Verification
@import dev.countersign.reviewer.text.Words
@param Frame frame
@param List<Proposal> proposals
@param String older
@param boolean showState
<ol class="proposals card">
  @for(Proposal proposal : proposals)
    !{Verification verification = proposal.verification().orElse(null);}
    <li>
      <a href="${frame.proposal(proposal.id())}" data-stop>
        <span class="summary">
          <span class="headline">${Markup.text(Headline.of(proposal, false))}</span>
          <span class="meta">
            @template.parts.origin(proposal = proposal)
            @if(proposal.problem() != null)<span><code>${proposal.problem().reason()}</code></span>@endif
            @if(proposal.state() == State.AWAITING_REVIEW && verification != null && verification.expiresAt() != null)
              <span>expires ${Words.fromNow(verification.expiresAt())}</span>
            @endif
          </span>
        </span>
        <span class="tags">
          @if(proposal.submission().isUndo())<span class="tag">undo</span>@endif
          @if(proposal.revision() > 1)<span class="tag caution">revision ${proposal.revision()}</span>@endif
          @if(proposal.state() == State.AWAITING_REVIEW && verification != null && verification.review().approvals() > 1)
            <span class="tag">${proposal.approvals(verification.review()).size()} of ${verification.review().approvals()} approvals${Eligibility.hasApproved(proposal, frame.reviewer()) ? ", yours too" : ""}</span>
          @endif
          @template.parts.tally(proposal = proposal)
          @if(showState)<span class="state ${proposal.state().code()}">${Words.state(proposal.state())}</span>@endif
        </span>
      </a>
    </li>
  @endfor
</ol>
@if(older != null)
  <p><a class="button" href="${frame.base()}${older}">Older</a></p>
@endif
