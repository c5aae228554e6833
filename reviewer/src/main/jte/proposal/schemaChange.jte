@import dev.countersign.reviewer.page.Markup
@import dev.countersign.model.effect.SchemaChange
@param SchemaChange change
<section id="changes">
  <h2>The schema, before and after</h2>
  <section class="table card">
    <h3 tabindex="-1" data-stop>
      <span class="operation update">schema</span>
      <span class="mono">${Markup.text(change.table().toString())}</span>
    </h3>
    <dl class="cells schema">
      @for(SchemaChange.Difference difference : change.differences())
        <div>
          <dt><span class="tag">${difference.before() == null ? "new " : difference.after() == null ? "removed " : ""}${difference.kind().code()}</span> ${Markup.text(difference.name())}</dt>
          <dd>
            @if(difference.before() != null)<del>${Markup.whole(difference.before(), difference.after())}</del>@endif
            @if(difference.before() != null && difference.after() != null)<span class="arrow" role="img" aria-label="becomes">→</span>@endif
            @if(difference.after() != null)<ins>${Markup.whole(difference.after(), difference.before())}</ins>@endif
          </dd>
        </div>
      @endfor
    </dl>
  </section>
</section>
