@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.Problem
@param Problem problem
@if(problem != null)
  <p class="banner danger" role="alert"><strong>${Markup.text(problem.message())}</strong> ${Markup.text(problem.hint())}</p>
@endif
