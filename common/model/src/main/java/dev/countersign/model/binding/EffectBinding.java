package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Hashes;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.RowKey;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Binds an approval to an effect: all that is needed to compute the same digest from another run.
 *
 * @param salt a secret of this revision, without which an agent could guess hidden values against
 *     the digest
 * @param allowances the columns whose values may differ at commit, and in what way
 * @param unbound the columns that the operator has left out of approvals
 * @param session the previewed run's
 * @param text for a schema change, the statement and the catalog difference that it makes; else
 *     empty
 * @param draws the previewed run's random values; null if its statements ran without drawing any
 * @param leftOut the rows that reviewers have left out
 */
public record EffectBinding(
    String salt,
    List<VolatileColumn> allowances,
    Set<ColumnName> unbound,
    SessionFacts session,
    String text,
    @Nullable Draws draws,
    List<RowKey> leftOut) {

  public EffectBinding {
    leftOut = Objects.requireNonNullElse(leftOut, List.of());
  }

  /** With what the previewed run's statements were given, which the commit's must be given too. */
  public EffectBinding withInputs(@Nullable Draws drawn, List<RowKey> rowsLeftOut) {
    return new EffectBinding(salt, allowances, unbound, session, text, drawn, rowsLeftOut);
  }

  public EffectBinding withText(String approvedText) {
    return new EffectBinding(salt, allowances, unbound, session, approvedText, draws, leftOut);
  }

  /** The order of the changes does not matter. */
  public String digest(List<Change> changes, SessionFacts measuredIn) {
    Labeller labeller = labeller(changes, measuredIn);
    MessageDigest sha = Hashes.newSha256();
    byte[][] lines = new byte[changes.size()][];
    for (int i = 0; i < lines.length; i++) {
      lines[i] = sha.digest(labeller.line(changes.get(i)).getBytes(StandardCharsets.UTF_8));
    }
    Arrays.sort(lines, Arrays::compare);
    sha.update((salt + text.length() + ":" + text).getBytes(StandardCharsets.UTF_8));
    for (byte[] line : lines) {
      sha.update(line);
    }
    return HexFormat.of().formatHex(sha.digest());
  }

  public String digest(Observation run) {
    return digest(run.effect().changes(), run.session());
  }

  /** The run's effect, with each change's {@code setAtCommit} filled in. */
  public Effect mark(Observation run) {
    List<Change> changes = run.effect().changes();
    Labeller labeller = labeller(changes, run.session());
    return new Effect(
        changes.stream()
            .map(
                change -> {
                  List<String> columns = labeller.setAtCommit(change);
                  return columns.isEmpty() ? change : change.withSetAtCommit(columns);
                })
            .toList(),
        run.effect().shapes());
  }

  Labeller labeller(List<Change> changes, SessionFacts measuredIn) {
    // A digest that was made without the address must be made so again.
    SessionFacts facts = session.clientAddress() == null ? measuredIn.withoutAddress() : measuredIn;
    return new Labeller(changes, facts, allowances, unbound);
  }
}
