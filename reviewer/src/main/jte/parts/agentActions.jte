@import dev.countersign.reviewer.incident.AgentPages
@import dev.countersign.reviewer.page.Frame
@param Frame frame
@param AgentPages.Item agent
@param boolean mayFreeze
@if(agent.frozen())<span class="tag caution">stopped</span>@endif
@if(agent.takesFixes())<a class="button fix" href="${frame.fix(agent.name())}">Propose a fix</a>@endif
@if(mayFreeze)@template.parts.freezeButton(frame = frame, agent = agent.name(), frozen = agent.frozen())@endif
