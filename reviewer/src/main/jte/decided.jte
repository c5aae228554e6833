@import dev.countersign.reviewer.decision.BulkDecisions
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.queue.QueuePages
@param QueuePages.DecidedPage page
!{String title = (page.approved() ? "Approved " : "Declined ") + Nouns.count(page.decided(), "proposal");}
@template.layout(frame = page.frame(), title = title, tab = "queue", content = @`
  <section class="card narrow stack">
    <h1>${title}</h1>
    @for(BulkDecisions.Result result : page.refused())
      <p class="banner danger"><a href="${page.frame().base()}/proposals/${Frame.encoded(result.id())}">This one was not.</a> ${Markup.text(result.problem().message())}</p>
    @endfor
    <div class="buttons">
      <a id="next" class="button primary" data-key="n" href="${page.frame().base()}/next">Next proposal</a>
      <a class="button" href="${page.frame().base()}/">Queue</a>
    </div>
    @if(page.approved())@template.queue.suggest()@endif
    <p class="keys"><kbd>n</kbd> next proposal · <kbd>q</kbd> queue</p>
  </section>
`)
