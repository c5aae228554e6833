@import dev.countersign.api.job.JobView
@import dev.countersign.model.job.JobWords
@import dev.countersign.model.proposal.JobState
@import dev.countersign.model.text.Nouns
@param JobView job
<div id="job-progress" data-state="${job.state().code()}${job.heldBy() == null ? "" : " held"}">
  <progress max="100" value="${Math.round(100 * job.progress())}" aria-label="Progress"></progress>
  <p><b>${Nouns.count(job.rows(), "row")}</b> changed, ${Math.round(100 * job.progress())}% done.@if(job.state() == JobState.RUNNING) About ${JobWords.time(job.secondsLeft())} left.@endif</p>
  @if(job.state() == JobState.RUNNING && job.slowedBy() != null)
    <p class="quiet">${JobWords.slowedBy(job.slowedBy())}</p>
  @endif
</div>
