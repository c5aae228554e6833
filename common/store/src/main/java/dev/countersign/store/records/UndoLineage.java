package dev.countersign.store.records;

import dev.countersign.model.Hashes;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Which proposals undo which. A proposal is undone at most once, so its undo, the undo of that, and
 * so on form one chain, of which only the last can still be undone.
 */
public final class UndoLineage {
  /** Repeats the condition of the index proposal_undoes. */
  private static final String UNDOES_ANY =
      "json_array_length(p.undoes) > 0 AND p.undoes::jsonb ??| ?::text[]";

  private UndoLineage() {}

  /** For each of the ids that has been undone, the committed proposal that undid it. */
  public static Map<UUID, UUID> undoneBy(Connection connection, Collection<UUID> ids)
      throws SQLException {
    Map<UUID, UUID> undos = new HashMap<>();
    Jdbc.query(
            connection,
            "SELECT undone::uuid, p.id FROM countersign.proposal p"
                + " JOIN countersign.outcome o ON o.proposal_id = p.id AND o.state = 'committed',"
                + " json_array_elements_text(p.undoes) undone WHERE "
                + UNDOES_ANY,
            row -> Map.entry(row.getObject(1, UUID.class), row.getObject(2, UUID.class)),
            ids)
        .forEach(pair -> undos.put(pair.getKey(), pair.getValue()));
    undos.keySet().retainAll(new HashSet<>(ids));
    return undos;
  }

  /**
   * An undo of the same proposals that the same caller has asked for, and that has not ended. Other
   * requests about this agent wait until the transaction ends, so two at once make one undo.
   */
  public static Optional<UUID> open(Connection connection, Submission undo) throws SQLException {
    Jdbc.update(
        connection,
        "SELECT pg_advisory_xact_lock(?)",
        Hashes.sha256Long("ask to undo " + undo.agent().name()));
    if (undo.job() instanceof JobRole.Whole job && job.undoes() != null) {
      return Jobs.openUndo(connection, job.undoes());
    }
    return Jdbc.first(
        connection,
        "SELECT p.id FROM countersign.proposal p JOIN countersign_state.progress g ON g.proposal_id = p.id WHERE "
            + UNDOES_ANY
            + " AND p.undoes::jsonb = ?::jsonb AND p.requested_by IS NOT DISTINCT FROM ?"
            + " AND p.key_id IS NOT DISTINCT FROM ? AND coalesce(p.undo_options::jsonb, 'null') = ?::jsonb",
        row -> row.getObject(1, UUID.class),
        undo.undoes().subList(0, 1),
        Json.write(undo.undoes()),
        undo.requestedBy(),
        undo.agent().keyId(),
        Json.MAPPER.valueToTree(undo.undoOptions().unlessDefault()).toString());
  }

  /**
   * What must be undone to take back the row changes that an agent committed in a time range, among
   * the proposals that the reviewer may see. Newest first; empty if there are more than {@code
   * most}.
   */
  public static Optional<List<UUID>> standing(
      Connection connection,
      Reviewer reviewer,
      String agent,
      Instant since,
      @Nullable Instant until,
      int most)
      throws SQLException {
    List<UUID> own =
        Jdbc.query(
            connection,
            """
            SELECT p.id FROM countersign.proposal p JOIN countersign.outcome o ON o.proposal_id = p.id
            WHERE p.agent = ? AND p.requested_by IS NULL AND (? OR p.tenant IS NOT DISTINCT FROM ?)
              AND o.state = 'committed' AND (o.effect ->> 'rows')::int > 0
              AND o.at >= ? AND o.at < coalesce(?::timestamptz, 'infinity')
            ORDER BY o.record_id LIMIT ?
            """,
            row -> row.getObject(1, UUID.class),
            agent,
            reviewer.allTenants(),
            reviewer.tenant(),
            since,
            until,
            most + 1);
    if (own.size() > most) {
      return Optional.empty();
    }
    Map<UUID, UUID> next = new HashMap<>();
    for (Collection<UUID> links = own; !links.isEmpty(); ) {
      Map<UUID, UUID> found = undoneBy(connection, links);
      next.putAll(found);
      links = new HashSet<>(found.values());
    }
    return Optional.of(newestFirst(connection, lastOfChainsInForce(own, next)));
  }

  /** A change is in force if an even number of undos follow it. */
  private static List<UUID> lastOfChainsInForce(List<UUID> oldestFirst, Map<UUID, UUID> next) {
    Set<UUID> followers = new HashSet<>(next.values());
    List<UUID> ends = new ArrayList<>();
    for (UUID start : oldestFirst) {
      UUID last = start;
      boolean inForce = true;
      for (UUID undo = next.get(last); undo != null; undo = next.get(last)) {
        last = undo;
        inForce = !inForce;
      }
      if (inForce && !followers.contains(start)) {
        ends.add(last);
      }
    }
    return ends;
  }

  public static List<UUID> newestFirst(Connection connection, Collection<UUID> ids)
      throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT proposal_id FROM countersign.outcome WHERE proposal_id = ANY (?::uuid[]) ORDER BY record_id DESC",
        row -> row.getObject(1, UUID.class),
        ids);
  }
}
