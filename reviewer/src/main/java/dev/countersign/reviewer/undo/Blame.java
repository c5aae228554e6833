package dev.countersign.reviewer.undo;

import dev.countersign.database.records.Proposals;
import dev.countersign.database.undo.Lineage;
import dev.countersign.database.undo.RowHistory;
import dev.countersign.guard.Catalog;
import dev.countersign.guard.Relation;
import dev.countersign.reviewer.masking.Exhibits;
import dev.countersign.reviewer.masking.Masks;
import dev.countersign.rules.QualifiedName;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.effect.Change;
import dev.countersign.rules.effect.Row;
import dev.countersign.rules.identity.Reviewer;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.http.Bodies;
import dev.countersign.runtime.http.Page;
import dev.countersign.runtime.http.Query;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Says which proposals changed a row, for the API and for the page. */
public final class Blame {
  static final String KEY_PREFIX = "key.";
  private static final int USUAL_PAGE = 50;
  private static final int LARGEST_PAGE = 1000;

  /**
   * One proposal that changed the row.
   *
   * @param proposal not masked yet
   * @param changes what it did to the row, masked
   */
  public record Entry(Proposal proposal, List<Change> changes, @Nullable UUID undoneBy) {
    public Instant committedAt() {
      return Objects.requireNonNull(proposal.outcome()).at();
    }
  }

  private final ServiceContext context;
  private final Exhibits exhibits;

  public Blame(ServiceContext context, Exhibits exhibits) {
    this.context = context;
    this.exhibits = exhibits;
  }

  /** The columns by which a row of this table is named; none if the table is gone. */
  List<String> keyColumns(String table) throws SQLException {
    Catalog catalog = catalog();
    return catalog.relation(RowKeys.table(table, catalog)).map(RowKeys::columns).orElse(List.of());
  }

  /** Answers {@code table=T&key.COLUMN=V&limit=&cursor=}, newest first. */
  Page<Entry> find(Reviewer reviewer, Query query) throws SQLException {
    String typedTable = query.text("table");
    Map<String, String> typed = query.startingWith(KEY_PREFIX);
    if (typedTable == null || typed.isEmpty()) {
      throw Bodies.invalid(
          "Blame needs a table and a key.", "Ask as in /v1/blame?table=public.orders&key.id=7.");
    }
    int limit = query.number("limit", USUAL_PAGE, 1, LARGEST_PAGE);
    long cursor =
        Objects.requireNonNullElse(
            query.parsed("cursor", Long::valueOf, "a page's next_cursor"), Long.MAX_VALUE);
    Catalog catalog = catalog();
    QualifiedName table = RowKeys.table(typedTable, catalog);
    Relation relation = catalog.relation(table).orElse(null);
    Row key =
        relation == null
            ? Row.of(new HashMap<String, @Nullable String>(typed))
            : RowKeys.key(typed, relation);
    requireUnmasked(reviewer, table, key);
    List<RowHistory.Hit> hits =
        context
            .database()
            .transaction(
                transaction ->
                    RowHistory.find(
                        transaction,
                        reviewer,
                        table,
                        relation == null
                            ? List.of(key)
                            : List.of(key, RowKeys.canonical(transaction, key, relation.shape())),
                        cursor,
                        limit + 1));
    if (relation == null && hits.isEmpty()) {
      throw new Refusal(
          Reason.NOT_FOUND,
          "There is no table " + table + ", and no record of such a row in one.",
          "Check the table's name.");
    }
    return hits.size() > limit
        ? new Page<>(
            entries(reviewer, hits.subList(0, limit)), Long.toString(hits.get(limit - 1).cursor()))
        : new Page<>(entries(reviewer, hits), null);
  }

  private Catalog catalog() throws SQLException {
    context.catalogs().refresh();
    return context.catalogs().current(context.policy().policy());
  }

  /** An answer would confirm a guess at a masked value. */
  private void requireUnmasked(Reviewer reviewer, QualifiedName table, Row key)
      throws SQLException {
    Masks masks = exhibits.masksFor(reviewer);
    if (masks != null && !masks.columns(table, key.columns()).isEmpty()) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "The key of " + table + " is personal data, which you may not see or search by.",
          "Ask a reviewer whose token was made with --see-pii.");
    }
  }

  private List<Entry> entries(Reviewer reviewer, List<RowHistory.Hit> hits) throws SQLException {
    List<UUID> ids = hits.stream().map(RowHistory.Hit::proposal).toList();
    Map<UUID, Proposal> proposals = new HashMap<>();
    context
        .database()
        .call(connection -> Proposals.load(connection, ids))
        .forEach(each -> proposals.put(each.id(), each));
    Map<UUID, UUID> undone =
        context.database().call(connection -> Lineage.undoneBy(connection, ids));
    List<Entry> entries = new ArrayList<>();
    for (RowHistory.Hit hit : hits) {
      Proposal proposal = Objects.requireNonNull(proposals.get(hit.proposal()));
      List<Change> changes = new ArrayList<>();
      for (int ordinal : hit.ordinals()) {
        changes.addAll(exhibits.page(reviewer, proposal, ordinal, 1));
      }
      entries.add(new Entry(proposal, changes, undone.get(proposal.id())));
    }
    return entries;
  }
}
