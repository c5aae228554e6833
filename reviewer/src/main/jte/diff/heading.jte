@import dev.countersign.reviewer.diff.Diff
@import dev.countersign.model.proposal.Headline
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@param Diff.Section section
<h3 tabindex="-1" data-stop>
  <span class="operation ${section.operation().code()}">${section.operation().code()} ${Nouns.number(section.rows())}</span>
  <span class="mono">${Markup.text(section.table().toString())}</span>
  @if(section.route() != Headline.Route.DIRECT)
    <span class="tag caution">side effect${section.route() == Headline.Route.INDIRECT ? "" : ", " + section.route().phrase()}</span>
  @endif
</h3>
