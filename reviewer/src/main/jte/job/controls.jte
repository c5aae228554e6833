@import dev.countersign.api.job.JobView
@import dev.countersign.model.proposal.JobState
@import dev.countersign.reviewer.page.ProposalPageModel
@param ProposalPageModel model
!{JobView job = model.job();}
!{String path = model.frame().base() + "/jobs/" + job.id();}
<div id="job" class="card" data-path="${model.proposal().state().isFinal() ? null : path}">
  <h2>The job is ${job.state().code()}</h2>
  @template.job.progress(job = job)
  @if(job.heldBy() != null)
    <p class="banner warning">A batch is outside what was approved. <a id="held" href="${model.frame().proposal(job.heldBy())}">Review that batch</a> to let the job go on.</p>
  @endif
  @if(!model.proposal().state().isFinal())
    <form class="buttons" method="post" action="${path}">
      <input type="hidden" name="csrf" value="${model.frame().csrf()}">
      @if(job.state() == JobState.RUNNING)
        <button id="pause" name="action" value="pause">Pause</button>
      @elseif(job.heldBy() == null)
        <button id="resume" class="primary" name="action" value="resume">Resume</button>
      @endif
      <button id="cancel" name="action" value="cancel">Cancel the rest</button>
    </form>
  @elseif(job.rows() > 0)
    @template.proposal.undo(model = model)
  @endif
</div>
