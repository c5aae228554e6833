@import dev.countersign.model.proposal.Decision
@import dev.countersign.reviewer.decision.Decisions
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.model.policy.ReviewTerms
@import dev.countersign.model.proposal.State
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.text.Words
@param ProposalPageModel model
@param String comment
!{Proposal proposal = model.proposal();}
!{ReviewTerms terms = model.terms();}
!{boolean mayApprove = model.mayApprove();}
<section id="decision" class="decision card" tabindex="-1" data-key="d">
  @if(model.isJobPastReview())
    <h2>${Words.state(proposal.state())}</h2>
  @elseif(proposal.state() == State.AWAITING_REVIEW || proposal.state() == State.APPROVED)
    <h2>${proposal.state() == State.APPROVED ? "Approved, not yet committed" : "Your decision"}</h2>
    <p class="tags">@template.parts.tally(proposal = proposal)</p>
    @if(model.leftOut() > 0)
      <p id="left-out">${Nouns.count(model.leftOut(), "row")} left out.</p>
    @endif
    @if(terms != null && terms.approvals() > 1)
      <p id="quorum"><b>${Markup.text(terms.progress(proposal.approverGroups(terms)))}.</b>@for(Decision approval : model.approvals()) ${Markup.text(approval.by())} has approved.@endfor</p>
    @endif
    @if(model.frozen() && proposal.state() == State.AWAITING_REVIEW)
      <p class="banner warning">Commits are frozen. An approved proposal waits until they are not.</p>
    @endif
    @if(proposal.state() == State.AWAITING_REVIEW && !mayApprove)
      <p class="banner">${Markup.text(model.obstacle())}</p>
    @endif
    @if(proposal.reversible().isPresent())
      @template.proposal.reversible(reversible = proposal.reversible().get())
    @endif
    <form id="choice" class="stack" method="post" action="${model.path()}" autocomplete="off">
      <input type="hidden" name="csrf" value="${model.frame().csrf()}">
      <input type="hidden" name="digest" value="${model.digest()}">
      <label><span>Comment <span class="quiet">(optional; the agent sees it)</span></span> <textarea name="comment" rows="2" maxlength="${Decisions.LONGEST_COMMENT}">${comment}</textarea></label>
      @if(mayApprove && model.rows() > ProposalPageModel.ROWS_WITHOUT_TYPING)
        <label>To approve, type the ${model.job() == null ? "row count" : "most rows that it may change"} <input name="rows" inputmode="numeric" required></label>
      @endif
      @if(mayApprove && model.hasGrown())
        <label class="check"><input type="radio" name="binding" value="exact" checked> <span>Only if nothing has changed</span></label>
        <label class="check"><input type="radio" name="binding" value="these_rows"> <span>These rows only <span class="quiet">(more rows keep matching; those are left as they are)</span></span></label>
      @endif
      @if(mayApprove && model.updatesNumbers())
        <label class="check"><input type="${model.hasGrown() ? "radio" : "checkbox"}" name="binding" value="same_rows"> <span>Allow for busy counters <span class="quiet">(same rows, same amounts, from whatever value they hold by then)</span></span></label>
      @endif
      <div class="buttons">
        @if(mayApprove)
          <button id="approve" class="primary" name="decision" value="approve">Approve</button>
        @endif
        <button id="decline" name="decision" value="decline" formnovalidate>Decline</button>
      </div>
      @if(model.mayLeaveOutAny())
        <button id="leave-out" formaction="${model.path()}/leave-out" formnovalidate>Leave out the ticked rows</button>
      @endif
    </form>
    <p class="quiet">@if(mayApprove && model.job() == null)If the effect differs by the time it runs, nothing commits and it comes back for review. @endif@if(model.expiresAt() != null)Expires ${model.frame().fromNow(model.expiresAt())}.@endif</p>
  @elseif(proposal.state() == State.RECEIVED)
    <h2>Being checked</h2>
    <p>This page shows the effect as soon as it has been measured.</p>
  @else
    <h2>${Words.state(proposal.state())}</h2>
    @if(model.undoneBy() == null)
      <p>${model.isCommitted() ? "These changes were committed." : "Nothing was changed."}</p>
    @endif
    @template.proposal.undo(model = model)
    @endif
  <div class="buttons onward">
    <a id="next" class="button" data-key="n" href="${model.frame().base()}/next?after=${proposal.submission().at().toString()}">${mayApprove ? "Skip to the next" : "Next proposal"}</a>
  </div>
</section>
