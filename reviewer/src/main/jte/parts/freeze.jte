@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@param Frame frame
@if(frame.hasFreeze())
  <p class="banner warning">
    @if(frame.control().diverged())
      <strong>Nothing commits until an operator has reconciled the audit log.</strong>
    @elseif(frame.isStopped())
      <strong>All agents are stopped.</strong>
    @elseif(frame.reviewer().isConfinedToTenant())
      <strong>Some agents are stopped.</strong>
    @else
      <strong>Stopped: ${Markup.text(String.join(", ", frame.frozenAgents()))}.</strong>
    @endif
    You can still decide; what is approved waits. <a href="${frame.base()}/agents">Agents</a>
  </p>
@endif
