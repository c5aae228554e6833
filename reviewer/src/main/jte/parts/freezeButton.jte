@import dev.countersign.reviewer.page.Frame
@param Frame frame
@param String agent
@param boolean frozen
<form method="post" action="${frame.base()}/agents/${frozen ? "unfreeze" : "freeze"}">
  <input type="hidden" name="csrf" value="${frame.csrf()}">
  <input type="hidden" name="agent" value="${agent}">
  <button class="${frozen ? "resume" : "stop"}" aria-label="${frozen ? "Resume" : "Stop"} ${agent.isEmpty() ? "all agents" : agent}">${frozen ? "Resume" : "Stop"}${agent.isEmpty() ? " all agents" : ""}</button>
</form>
