@import dev.countersign.model.effect.Change
@import dev.countersign.reviewer.decision.Eligibility
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.model.proposal.Headline
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.effect.Operation
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.model.proposal.State
@import dev.countersign.model.proposal.Verification
@import dev.countersign.reviewer.queue.Waiting
@import dev.countersign.reviewer.text.Words
@param Frame frame
@param Proposal proposal
@param Change row = null
@param String unusual = null
@param boolean showState = false
!{Verification verification = proposal.state() == State.AWAITING_REVIEW ? proposal.verification().orElse(null) : null;}
<li class="${unusual == null ? null : "unusual"}">
  <a href="${frame.proposal(proposal.id())}" data-stop>
    <span class="summary">
      <span class="headline">${Markup.text(Headline.of(proposal, false))}</span>
      <span class="meta">
        @template.parts.origin(frame = frame, proposal = proposal, linked = false)
        @if(proposal.problem() != null)<span><code>${proposal.problem().reason()}</code></span>@endif
        @if(verification != null && verification.expiresAt() != null)<span>expires ${frame.fromNow(verification.expiresAt())}</span>@endif
      </span>
      @if(unusual != null)
        <span class="reason"><b>Unusual:</b> ${Markup.text(unusual)}</span>
      @elseif(row != null)
        <span class="glimpse">
          @if(row.operation() != Operation.INSERT)<span class="cell">${Markup.key(row)}</span>@endif
          @template.queue.values(change = row, columns = Waiting.glimpse(row))
        </span>
      @endif
    </span>
    <span class="tags">
      @if(proposal.submission().isUndo())<span class="tag">undo</span>@endif
      @if(proposal.revision() > 1)<span class="tag caution">revision ${proposal.revision()}</span>@endif
      @if(verification != null && verification.review().approvals() > 1)
        <span class="tag">${verification.review().progress(proposal.approverGroups(verification.review()))}${Eligibility.hasApproved(proposal, frame.reviewer()) ? " · yours is in" : ""}</span>
      @endif
      @template.parts.tally(proposal = proposal)
      @if(showState)<span class="state ${proposal.state().code()}">${Words.state(proposal.state())}</span>@endif
    </span>
  </a>
</li>
