@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.reviewer.page.ProposalPages
@import dev.countersign.reviewer.text.Words
@param ProposalPages.ProposalPage page
!{ProposalPageModel model = page.model();}
!{Proposal proposal = model.proposal();}
@template.layout(frame = model.frame(), title = model.headline(), content = @`
  <article class="proposal" data-path="${model.path()}" data-version="${proposal.state().isFinal() ? null : ProposalPageModel.version(proposal)}">
    <header>
      <p id="outdated" class="banner warning" role="alert" hidden><strong>This proposal has moved on since you opened it.</strong> <a href="${model.path()}">Show it as it is now</a></p>
      @template.parts.refusal(problem = page.refusal())
      <p class="meta">
        <span><span id="state" class="state ${proposal.state().code()}">${Words.state(proposal.state())}</span></span>
        @template.parts.origin(frame = model.frame(), proposal = proposal)
        @if(proposal.revision() > 1)<span>revision ${proposal.revision()}</span>@endif
      </p>
      <h1>${Markup.text(model.headline())}</h1>
    </header>
    <div class="evidence">
      @if(proposal.waitingFor() != null)
        <p id="waiting" class="banner warning">${proposal.waitingFor().explanation()}</p>
      @endif
      @if(proposal.problem() != null)
        <p class="banner danger"><code>${proposal.problem().reason()}</code> ${Markup.text(proposal.problem().message())}</p>
        @if(proposal.problem().conflicts() != null)
          @template.proposal.conflicts(model = model)
        @endif
      @endif
      @if(model.isJobPastReview())
        @template.job.controls(model = model)
      @endif
      @if(model.batchOf() != null)
        <p id="batch" class="banner">This is one batch of <a href="${model.frame().proposal(model.batchOf())}">a job</a>.</p>
      @elseif(model.job() != null && model.job().shape() != null)
        @template.job.plan(frame = model.frame(), job = model.job())
      @endif
      @if(model.cause() != null && !proposal.state().isFinal())
        @template.proposal.drift(model = model)
      @endif
      @if(model.diff() != null && !model.diff().highlighted().isEmpty())
        @template.proposal.highlights(model = model)
      @endif
      @template.proposal.request(model = model)
      @template.proposal.changes(model = model)
    </div>
    <aside>
      @template.proposal.decision(model = model, comment = page.comment())
      @template.proposal.timeline(model = model)
    </aside>
  </article>
`)
