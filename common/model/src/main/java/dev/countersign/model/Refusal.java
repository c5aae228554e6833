package dev.countersign.model;

/** Carries a {@link Problem} to whoever answers the caller. It is expected, so it has no trace. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Problem problem;

  public Refusal(Problem problem) {
    super(problem.message(), null, false, false);
    this.problem = problem;
  }

  public Refusal(Reason reason, String message, String hint) {
    this(Problem.of(reason, message, hint));
  }

  public Problem problem() {
    return problem;
  }
}
