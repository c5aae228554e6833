@import dev.countersign.reviewer.page.Site
@param Site.OutagePage page
@template.layout(frame = page.frame(), title = "PostgreSQL is down", content = @`
  <section id="outage" class="card narrow">
    <h1>Countersign cannot reach PostgreSQL</h1>
    @if(page.form())
      <p><strong>${page.begun() ? "What you sent may or may not have been recorded. Check before you send it again." : "What you sent was not recorded."}</strong></p>
    @endif
    <p>Nothing commits meanwhile, and no proposal is lost. This page carries on by itself when the database is back.</p>
  </section>
`)
