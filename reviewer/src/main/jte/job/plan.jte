@import dev.countersign.api.job.JobView
@import dev.countersign.model.effect.JobShape
@import dev.countersign.model.job.JobWords
@import dev.countersign.model.text.Nouns
@import dev.countersign.reviewer.page.Frame
@import dev.countersign.reviewer.page.Markup
@param Frame frame
@param JobView job
<section id="job-plan" class="card">
  <h2>What an approval allows</h2>
  <p>The job commits in small batches, and is estimated at ${Nouns.count(job.estimatedRows(), "row")} in ${JobWords.time(job.estimatedSeconds())}.@if(job.undoes() != null) It reverses <a href="${frame.proposal(job.undoes())}">another job</a>.@endif A batch that goes beyond the following waits for a person:</p>
  <ul>
    @for(JobShape.Write write : job.shape())
      <li>It ${Markup.text(write.toString())}.</li>
    @endfor
    <li>All batches together change at most <b>${Nouns.count(job.bounds().maxRows(), "row")}</b>.</li>
    @if(job.bounds().everyRow() != null)
      <li>Every row meets <code>${Markup.text(job.bounds().everyRow())}</code>.</li>
    @endif
  </ul>
</section>
