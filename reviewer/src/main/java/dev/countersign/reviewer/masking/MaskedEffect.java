package dev.countersign.reviewer.masking;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.proposal.Proposal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A proposal and its changes as one kind of reviewer may see them. What is shown is computed from
 * the masked rows, so no sum, group or ranking can give a masked value away.
 */
public final class MaskedEffect {
  private final List<Change> unmasked;
  private final List<Change> changes;
  private final @Nullable Masks masks;
  private final @Nullable RowMasker masker;

  /** Without {@code masks}, nothing is masked. */
  public MaskedEffect(List<Change> unmasked, @Nullable Masks masks) {
    this.unmasked = unmasked;
    this.masks = masks;
    RowMasker rows = masks == null ? null : new RowMasker(masks, unmasked);
    this.masker = rows;
    this.changes = rows == null ? unmasked : unmasked.stream().map(rows::mask).toList();
  }

  public List<Change> changes() {
    return changes;
  }

  /** For comparing revisions, place by place with {@link #changes}. Never show these. */
  public List<Change> unmasked() {
    return unmasked;
  }

  /** The proposal with its statements, results and free text masked. */
  public Proposal mask(Proposal proposal) {
    return masks == null || masker == null
        ? proposal
        : new ProposalMasker(masks, masker, proposal, changes).mask();
  }

  public boolean hidesAnything() {
    return !changes.equals(unmasked);
  }

  public List<String> lostAnnotations() {
    return masks == null ? List.of() : masks.lost();
  }

  /** Roughly the bytes that the rows take up. */
  int weight() {
    long bytes = 1000;
    for (Change change : unmasked) {
      Row row = change.row();
      for (int i = 0; i < row.columns().size(); i++) {
        String value = row.get(i);
        bytes += 2L * (60 + (value == null ? 0 : value.length()));
      }
    }
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }
}
