@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.page.ProposalPages
@param ProposalPages.RowsPage page
!{ProposalPageModel model = page.model();}
!{int size = page.group().lines().size();}
!{int to = Math.min(size, page.from() + ProposalPages.ROWS_ON_A_PAGE);}
@template.layout(frame = model.frame(), title = "Rows of " + page.section().table(), content = @`
  <p><a href="${model.path()}">← ${Markup.text(model.headline())}</a></p>
  <h1>Rows ${Nouns.number(page.from() + 1)} to ${Nouns.number(to)} of ${Nouns.number(size)}</h1>
  <section class="table card">
    @template.diff.heading(section = page.section())
    @template.diff.trends(group = page.group())
    @template.diff.grid(model = model, group = page.group(), lines = page.group().lines().subList(page.from(), to))
  </section>
  @template.proposal.leaveOut(model = model)
  <nav class="pager" aria-label="More rows">
    @if(page.from() > 0)
      <a class="button" rel="prev" data-key="p" href="${model.rows(page.group(), Math.max(0, page.from() - ProposalPages.ROWS_ON_A_PAGE))}">Previous</a>
    @endif
    @if(to < size)
      <a class="button" rel="next" data-key="n" href="${model.rows(page.group(), to)}">Next</a>
      <a class="button" href="${model.rows(page.group(), (size - 1) / ProposalPages.ROWS_ON_A_PAGE * ProposalPages.ROWS_ON_A_PAGE)}">Last</a>
    @endif
  </nav>
`)
