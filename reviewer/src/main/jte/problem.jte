@import dev.countersign.reviewer.page.Markup
@import dev.countersign.reviewer.page.Site
@param Site.ProblemPage page
@template.layout(frame = page.frame(), title = "Not done", content = @`
  <section class="card narrow">
    <h1>${Markup.text(page.problem().message())}</h1>
    @if(!page.problem().hint().contains("/v1/"))
      <p>${Markup.text(page.problem().hint())}</p>
    @endif
    <p><a href="${page.frame().base()}/">Go to the queue</a></p>
  </section>
`)
