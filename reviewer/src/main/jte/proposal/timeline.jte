@import dev.countersign.reviewer.page.Markup
@import dev.countersign.reviewer.page.ProposalPageModel
@import dev.countersign.reviewer.page.Timeline
@import dev.countersign.reviewer.text.Words
@param ProposalPageModel model
<section class="timeline">
  <h2>Timeline</h2>
  <ol>
    @for(Timeline.Step step : Timeline.of(model.proposal()))
      <li class="${step.state().code()}">
        <b>${Markup.text(step.who())}</b> ${step.what()}
        @if(step.note() != null)<span class="note">${Markup.text(step.note())}</span>@endif
        <time datetime="${step.at().toString()}">${Words.time(step.at())}</time>
      </li>
    @endfor
  </ol>
  <dl class="ids">
    <dt>Id</dt><dd>${model.proposal().id().toString()}</dd>
    @if(!model.digest().isEmpty())<dt>Digest</dt><dd>${model.digest()}</dd>@endif
  </dl>
  <p class="keys"><kbd>j</kbd> <kbd>k</kbd> tables · <kbd>d</kbd> decision · <kbd>n</kbd> next · <kbd>q</kbd> queue</p>
</section>
