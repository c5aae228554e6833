@import dev.countersign.reviewer.page.Dossier
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.rules.proposal.Proposal
@import dev.countersign.reviewer.page.ProposalPages
@import dev.countersign.reviewer.Words
@param ProposalPages.ProposalPage page
!{Dossier dossier = page.dossier();}
!{Proposal proposal = dossier.proposal();}
@template.layout(frame = dossier.frame(), title = dossier.headline(), content = @`
  <article class="proposal" data-path="${dossier.path()}" data-version="${proposal.state().isFinal() ? null : Dossier.version(proposal)}">
    <header>
      <p id="outdated" class="banner warning" role="alert" hidden><strong>This proposal has moved on since you opened it.</strong> <a href="${dossier.path()}">Show it as it is now</a></p>
      @template.parts.refusal(problem = page.refusal())
      <p class="meta">
        <span><span id="state" class="state ${proposal.state().code()}">${Words.state(proposal.state())}</span></span>
        @template.parts.origin(proposal = proposal)
        @if(proposal.revision() > 1)<span>revision ${proposal.revision()}</span>@endif
      </p>
      <h1>${Markup.text(dossier.headline())}</h1>
    </header>
    <div class="evidence">
      @if(proposal.problem() != null)
        <p class="banner danger"><code>${proposal.problem().reason()}</code> ${Markup.text(proposal.problem().message())}</p>
        @if(proposal.problem().conflicts() != null)
          @template.proposal.conflicts(frame = dossier.frame(), conflicts = proposal.problem().conflicts())
        @endif
      @endif
      @if(dossier.cause() != null && !proposal.state().isFinal())
        @template.proposal.drift(dossier = dossier)
      @endif
      @if(dossier.diff() != null && dossier.diff().oddRows() > 0)
        @template.proposal.oddRows(dossier = dossier)
      @endif
      @template.proposal.request(dossier = dossier)
      @template.proposal.changes(dossier = dossier)
    </div>
    <aside>
      @template.proposal.decision(dossier = dossier, comment = page.comment())
      @template.proposal.timeline(dossier = dossier)
    </aside>
  </article>
`)
