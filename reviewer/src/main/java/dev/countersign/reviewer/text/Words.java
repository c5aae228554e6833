package dev.countersign.reviewer.text;

import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.State;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How states, times and amounts are put to people. */
public final class Words {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("d MMM yyyy, HH:mm:ss 'UTC'", Locale.ENGLISH)
          .withZone(ZoneOffset.UTC);

  private Words() {}

  public static String state(State state) {
    return switch (state) {
      case RECEIVED -> "Being checked";
      case AWAITING_REVIEW -> "Needs review";
      case APPROVED -> "Approved";
      case COMMITTED -> "Committed";
      case REJECTED -> "Rejected";
      case DECLINED -> "Declined";
      case WITHDRAWN -> "Withdrawn";
      case EXPIRED -> "Expired";
      case FAILED -> "Failed";
    };
  }

  public static String cause(Cause cause) {
    return switch (cause) {
      case EFFECT_CHANGED -> "The data changed after it was approved, so nothing was committed.";
      case RULE_LAPSED -> "The rule that approved it no longer does, or its budget ran out.";
      case ROWS_LEFT_OUT -> "A reviewer asked to leave rows out.";
      case APPROVALS_LACKING ->
          "Its approvals no longer sufficed: the policy changed, or an approver's token was revoked.";
    };
  }

  public static String time(Instant time) {
    return TIME.format(time);
  }

  /** As a browser's field for a date and time takes it, in UTC. */
  public static String field(@Nullable Instant time) {
    return time == null ? "" : time.truncatedTo(ChronoUnit.SECONDS).toString().replace("Z", "");
  }

  /** "5 min ago", "in 23 h". */
  public static String relative(Duration between) {
    long minutes = between.abs().toMinutes();
    if (minutes == 0) {
      return between.isNegative() ? "just now" : "within a minute";
    }
    String span =
        minutes < 90
            ? minutes + " min"
            : minutes < 48 * 60 ? (minutes + 30) / 60 + " h" : minutes / (24 * 60) + " days";
    return between.isNegative() ? span + " ago" : "in " + span;
  }

  /** With every digit, and commas between thousands. */
  public static String amount(BigDecimal amount) {
    return String.format(Locale.ROOT, "%,." + Math.max(amount.scale(), 0) + "f", amount)
        .replace('-', '−');
  }

  public static String difference(BigDecimal before, BigDecimal after) {
    BigDecimal step = after.subtract(before);
    return (step.signum() < 0 ? "" : "+") + amount(step);
  }
}
