package dev.countersign.store.records;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds proposals among those that a caller may see. */
public final class ProposalSearch {
  private static final Pattern ID_PREFIX = Pattern.compile("[0-9a-fA-F]{1,32}");
  private static final int ID_DIGITS = 32;

  /** A page stops early past this many bytes of statements, but always holds one proposal. */
  private static final int PAGE_BYTES = 4 << 20;

  /**
   * What to list. A null component does not filter.
   *
   * @param table one that the effect changes
   * @param cursor the {@code nextCursor} of the page before
   */
  public record Filter(
      @Nullable State state,
      @Nullable String agent,
      @Nullable QualifiedName table,
      @Nullable Instant since,
      @Nullable Instant until,
      @Nullable Long cursor,
      int limit) {}

  /** Proposals, newest first. */
  public record Page(List<Proposal> items, @Nullable Long nextCursor) {}

  private record Hit(UUID id, long recordId, long bytes) {}

  private final StringBuilder conditions = new StringBuilder("true");
  private final List<Object> parameters = new ArrayList<>();

  private ProposalSearch(Caller caller) {
    if (caller instanceof Agent agent) {
      where("p.agent = ?", agent.name());
      equal("p.tenant", agent.tenant());
      equal("p.workspace", agent.workspace());
    } else if (!((Reviewer) caller).allTenants()) {
      equal("p.tenant", caller.tenant());
    }
  }

  public static Page list(Connection connection, Caller caller, Filter filter) throws SQLException {
    ProposalSearch search = new ProposalSearch(caller);
    // A job stands for its batches, but for one that came before a person.
    search.conditions.append(" AND (p.job ->> 'job' IS NULL OR p.job ->> 'held' IS NOT NULL)");
    search.inState(filter.state());
    search.where("p.agent = ?", filter.agent());
    search.where("p.at >= ?", filter.since());
    search.where("p.at < ?", filter.until());
    search.where("p.record_id < ?", filter.cursor());
    search.where(
        "EXISTS (SELECT FROM countersign.verification v, json_array_elements(v.effect -> 'tables') t"
            + " WHERE v.proposal_id = p.id AND t ->> 'table' = ?)",
        filter.table() == null ? null : filter.table().toString());
    List<Hit> hits =
        search.run(connection, "ORDER BY p.record_id DESC LIMIT " + (filter.limit() + 1));
    List<UUID> ids = new ArrayList<>();
    for (long bytes = 0;
        ids.size() < Math.min(hits.size(), filter.limit()) && bytes < PAGE_BYTES; ) {
      bytes += hits.get(ids.size()).bytes();
      ids.add(hits.get(ids.size()).id());
    }
    List<Proposal> items =
        Proposals.load(connection, ids).stream()
            .sorted(Comparator.comparingInt(proposal -> ids.indexOf(proposal.id())))
            .toList();
    return new Page(items, hits.size() > ids.size() ? hits.get(ids.size() - 1).recordId() : null);
  }

  /**
   * The proposal with this id, or with this unique prefix of one. Throws {@code not_found}
   * otherwise.
   */
  public static Proposal resolve(Connection connection, Caller caller, String idOrPrefix)
      throws SQLException {
    String digits = idOrPrefix.replace("-", "");
    if (!ID_PREFIX.matcher(digits).matches()) {
      throw notFound();
    }
    UUID id = padded(digits, "0");
    if (digits.length() < ID_DIGITS) {
      ProposalSearch search = new ProposalSearch(caller);
      search.where("p.id >= ?", id);
      search.where("p.id <= ?", padded(digits, "f"));
      List<Hit> hits = search.run(connection, "ORDER BY p.id LIMIT 2");
      if (hits.size() > 1) {
        throw new Refusal(
            Reason.INVALID_REQUEST,
            "More than one proposal's id starts with " + idOrPrefix + ".",
            "Give more of the id.");
      }
      id = hits.stream().findFirst().orElseThrow(ProposalSearch::notFound).id();
    }
    return Proposals.find(connection, id)
        .filter(proposal -> proposal.isVisibleTo(caller))
        .orElseThrow(ProposalSearch::notFound);
  }

  public static Refusal notFound() {
    return new Refusal(
        Reason.NOT_FOUND, "There is no such proposal.", "Check the id against GET /v1/proposals.");
  }

  private static UUID padded(String digits, String filler) {
    String all = digits + filler.repeat(ID_DIGITS - digits.length());
    return new UUID(
        HexFormat.fromHexDigitsToLong(all, 0, ID_DIGITS / 2),
        HexFormat.fromHexDigitsToLong(all, ID_DIGITS / 2, ID_DIGITS));
  }

  private void inState(@Nullable State state) {
    if (state == State.COMMITTED) {
      where("(SELECT o.state FROM countersign.outcome o WHERE o.proposal_id = p.id) = ?", state);
    } else if (state != null && state.isFinal()) {
      where(
          "p.id IN (SELECT proposal_id FROM countersign.outcome WHERE state <> 'committed' AND state = ?)",
          state);
    } else {
      where(
          "p.id = ANY (ARRAY(SELECT proposal_id FROM countersign_state.progress WHERE state = ?))",
          state);
    }
  }

  private void equal(String column, @Nullable String value) {
    conditions.append(value == null ? " AND " + column + " IS NULL" : "");
    where(column + " = ?", value);
  }

  private void where(String condition, @Nullable Object value) {
    if (value != null) {
      conditions.append(" AND ").append(condition);
      parameters.add(value);
    }
  }

  private List<Hit> run(Connection connection, String order) throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT p.id, p.record_id, octet_length(p.statements::text) FROM countersign.proposal p WHERE "
            + conditions
            + " "
            + order,
        row -> new Hit(row.getObject(1, UUID.class), row.getLong(2), row.getLong(3)),
        parameters.toArray());
  }
}
