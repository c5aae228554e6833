package dev.countersign.reviewer.undo;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.http.Query;
import dev.countersign.reviewer.masking.MaskedEffects;
import dev.countersign.reviewer.masking.Masks;
import dev.countersign.reviewer.text.RowKeys;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.records.CanonicalKeys;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.RowHistory;
import dev.countersign.store.records.UndoLineage;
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

  private final Database database;
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;
  private final MaskedEffects maskedEffects;

  public Blame(
      Database database, LivePolicy livePolicy, Catalogs catalogs, MaskedEffects maskedEffects) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
    this.maskedEffects = maskedEffects;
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
        database.transaction(
            transaction ->
                RowHistory.find(
                    transaction,
                    reviewer,
                    table,
                    relation == null
                        ? List.of(key)
                        : List.of(key, CanonicalKeys.of(transaction, key, relation.shape())),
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
    catalogs.refresh();
    return catalogs.current(livePolicy.current().policy());
  }

  /** Refuses a search by a masked key, since its answer would confirm a guess at the value. */
  private void requireUnmasked(Reviewer reviewer, QualifiedName table, Row key)
      throws SQLException {
    Masks masks = maskedEffects.masksFor(reviewer);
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
    database
        .call(connection -> Proposals.load(connection, ids))
        .forEach(each -> proposals.put(each.id(), each));
    Map<UUID, UUID> undone = database.call(connection -> UndoLineage.undoneBy(connection, ids));
    List<Entry> entries = new ArrayList<>();
    for (RowHistory.Hit hit : hits) {
      Proposal proposal = Objects.requireNonNull(proposals.get(hit.proposal()));
      List<Change> changes = new ArrayList<>();
      for (int ordinal : hit.ordinals()) {
        changes.addAll(maskedEffects.page(reviewer, proposal, ordinal, 1));
      }
      entries.add(new Entry(proposal, changes, undone.get(proposal.id())));
    }
    return entries;
  }
}
