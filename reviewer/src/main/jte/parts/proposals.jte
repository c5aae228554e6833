@import dev.countersign.reviewer.page.Frame
@import java.util.List
@import dev.countersign.model.proposal.Proposal
@param Frame frame
@param List<Proposal> proposals
@param String older
<ol class="proposals card">
  @for(Proposal proposal : proposals)
    @template.parts.proposal(frame = frame, proposal = proposal, showState = true)
  @endfor
</ol>
@if(older != null)
  <p><a class="button" href="${older}">Older</a></p>
@endif
