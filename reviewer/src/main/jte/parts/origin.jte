@import dev.countersign.model.identity.Agent
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.proposal.Proposal
@import dev.countersign.reviewer.text.Words
@param Frame frame
@param Proposal proposal
@param boolean linked = true
!{Agent agent = proposal.agent();}
<span>@if(linked)<a href="${frame.agent(agent.name())}"><b>${Markup.text(agent.name())}</b></a>@else<b>${Markup.text(agent.name())}</b>@endif@if(agent.onBehalfOf() != null) for ${Markup.text(agent.onBehalfOf())}@endif</span>
@if(agent.tenant() != null)
  <span>${Markup.text(agent.tenant() + (agent.workspace() == null ? "" : " / " + agent.workspace()))}</span>
@endif
<span><time datetime="${proposal.submission().at().toString()}" title="${Words.time(proposal.submission().at())}">${frame.fromNow(proposal.submission().at())}</time></span>
