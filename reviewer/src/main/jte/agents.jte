@import dev.countersign.reviewer.incident.AgentPages
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@param AgentPages.AgentsPage page
!{Frame frame = page.frame();}
@template.layout(frame = frame, title = "Agents", tab = "agents", content = @`
  <header id="all" class="actions">
    <h1>Agents</h1>
    @if(page.mayFreeze())@template.parts.freezeButton(frame = frame, agent = "", frozen = frame.control().frozen())@endif
  </header>
  @if(page.agents().isEmpty())
    <p class="card empty">An agent's name on any of its proposals leads to its page.</p>
  @else
    <ul id="agents" class="members card">
      @for(AgentPages.Item agent : page.agents())
        <li class="actions">
          <a href="${frame.agent(agent.name())}" data-stop><b>${Markup.text(agent.name())}</b></a>
          @template.parts.agentActions(frame = frame, agent = agent, mayFreeze = page.mayFreeze())
        </li>
      @endfor
    </ul>
  @endif
  <p class="quiet">A stopped agent can still read and propose, but nothing of it commits.@if(!page.mayFreeze()) People in <code>auth.operator_groups</code> can stop and resume agents here.@endif</p>
`)
