@import dev.countersign.reviewer.queue.AlikeGroup
@import dev.countersign.reviewer.page.Frame
@param Frame frame
@param AlikeGroup group
@for(AlikeGroup.Unusual unusual : group.unusual())
  @template.parts.proposal(frame = frame, proposal = unusual.waiting().proposal(), row = unusual.waiting().firstRow().orElse(null), unusual = unusual.reason())
@endfor
