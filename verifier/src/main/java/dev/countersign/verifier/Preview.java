package dev.countersign.verifier;

import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.TaskPreparer;

/**
 * The run that people are shown, and how their approval is bound to it.
 *
 * @param task the statements as they ran, with their edits
 * @param growing whether the statements matched more rows from one dry run to the next
 * @param remark a sentence for the reviewer; empty if there is nothing to say
 */
record Preview(
    SandboxTask task, Measurement run, EffectBinding binding, boolean growing, String remark) {

  /** For a rule, which judges the effect again at commit and so needs no second run. */
  static Preview ofOneRun(SandboxTask task, Measurement run) {
    return new Preview(task, run, TaskPreparer.binder(task).ofOneRun(run.observation()), false, "");
  }

  /** The terms, with the remark put before the reason why a person is asked. */
  ReviewTerms explaining(ReviewTerms terms) {
    return terms.because((remark + " " + terms.why()).strip());
  }

  Preview remarking(String sentence) {
    return new Preview(task, run, binding, growing, (sentence + " " + remark).strip());
  }
}
