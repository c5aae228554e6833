@import dev.countersign.model.identity.Agent
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.reviewer.text.Words
@param Proposal proposal
!{Agent agent = proposal.agent();}
<span><b>${Markup.text(agent.name())}</b>@if(agent.onBehalfOf() != null) for ${Markup.text(agent.onBehalfOf())}@endif</span>
@if(agent.tenant() != null)
  <span>${Markup.text(agent.tenant() + (agent.workspace() == null ? "" : " / " + agent.workspace()))}</span>
@endif
<span><time datetime="${proposal.submission().at().toString()}" title="${Words.time(proposal.submission().at())}">${Words.fromNow(proposal.submission().at())}</time></span>
