package dev.countersign.audit.erasure;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.audit.log.RemovalNotice.ErasedPreview;
import dev.countersign.audit.log.RemovalNotice.ErasedRecord;
import dev.countersign.audit.records.LogPosition;
import dev.countersign.audit.records.RecordTables;
import dev.countersign.audit.records.RemovalNotices;
import dev.countersign.model.Coded;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.store.Jdbc;
import dev.countersign.store.RecordType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Removes one person from the record. It searches the tables and the log, and then, in one
 * transaction, blanks the tables and records the notice from which the auditor erases the log.
 */
public final class Eraser {
  /** Keeps a notice well within the size of a Kafka record. */
  private static final int ITEMS_IN_NOTICE = 500;

  /** PostgreSQL sorts what one read returns. */
  private static final int IDS_IN_READ = 20_000;

  /** A proposal that was open during one search may have committed before its erasure. */
  private static final int MOST_SEARCHES = 3;

  /** Whom to erase, why, and on whose word. */
  public record Request(
      String table, Map<String, String> key, String reason, String actor, boolean dryRun) {}

  /**
   * What went, or would go.
   *
   * @param rows the committed row changes, by table
   * @param others the other records, by type
   * @param withdrawn the open proposals that could not go on
   * @param inline the events whose records stay on the chain's own topic until it is migrated
   */
  public record Result(
      QualifiedName table,
      Map<String, Integer> rows,
      Map<String, Integer> others,
      int previewedRows,
      List<String> withdrawn,
      Ranges inline) {
    public boolean foundNothing() {
      return rows.isEmpty() && others.isEmpty() && previewedRows == 0;
    }
  }

  private record Found(List<ErasedRecord> records, List<ErasedPreview> previews) {
    Found() {
      this(new ArrayList<>(), new ArrayList<>());
    }

    boolean isEmpty() {
      return records.isEmpty() && previews.isEmpty();
    }

    List<String> spoiled() {
      return Stream.concat(
              records.stream().map(RecordParts::spoils).flatMap(Optional::stream),
              previews.stream().map(ErasedPreview::proposalId))
          .distinct()
          .toList();
    }

    Ranges seqs() {
      Ranges seqs = new Ranges();
      records.stream().map(ErasedRecord::seq).filter(Objects::nonNull).forEach(seqs::add);
      return seqs;
    }

    Ranges recordIds() {
      Ranges ids = new Ranges();
      records.forEach(record -> ids.add(record.kept().path("record_id").asLong()));
      return ids;
    }
  }

  private final Connection connection;
  private final AuditTopic topic;
  private final TrustedKeys keys;
  private final Request request;
  private final RecordedChanges changes;
  private final Ranges searched = new Ranges();
  private AuditTopic.Place head = AuditTopic.Place.START;

  private Eraser(Connection connection, AuditTopic topic, TrustedKeys keys, Request request) {
    this.connection = connection;
    this.topic = topic;
    this.keys = keys;
    this.request = request;
    changes = new RecordedChanges(connection);
  }

  public static Result run(Connection operator, AuditTopic topic, TrustedKeys keys, Request request)
      throws SQLException {
    return new Eraser(operator, topic, keys, request).erase();
  }

  /** Reads on to the log's end, which a trusted key must have signed. Returns that end. */
  static AuditTopic.Place readAll(
      AuditTopic topic, TrustedKeys keys, AuditTopic.Place from, AuditLog.Reader reader) {
    AuditLog.Extent extent = topic.readAfter(from, topic.readableEnd(), keys, reader, flaw -> {});
    if (extent.open()) {
      throw Failure.refused(
          "No trusted key signed what follows seq %d, so the log cannot be searched. Run `countersign audit verify`."
              .formatted(extent.lastSeq()));
    }
    return extent.head();
  }

  private Result erase() throws SQLException {
    Jdbc.script(
        connection,
        "SET TimeZone = 'UTC'; SET statement_timeout = 0; SET enable_sort = off; SET jit = off");
    SubjectTables tables = SubjectTables.read(connection, request.table());
    QualifiedName table = tables.own().name();
    RowName name = RowName.read(connection, table, request.key());
    DataSubject person = new DataSubject(tables, name.picks(), name.extras());
    Found all = new Found();
    List<String> withdrawn = new ArrayList<>();
    for (int i = 0; i < (request.dryRun() ? 1 : MOST_SEARCHES); i++) {
      learn(person, tables);
      Found found = search(person);
      if (found.isEmpty()) {
        break;
      }
      withdrawn.addAll(stillOpen(found.spoiled()));
      if (!request.dryRun()) {
        Jdbc.transaction(connection, transaction -> apply(table, found));
      }
      all.records().addAll(found.records());
      all.previews().addAll(found.previews());
    }
    return summary(table, all, withdrawn);
  }

  private void learn(DataSubject person, SubjectTables tables) throws SQLException {
    List<QualifiedName> names =
        tables.tables().stream().flatMap(each -> each.names().stream()).toList();
    AtomicBoolean grew = new AtomicBoolean();
    Consumer<RecordedChanges.Part> learner =
        part ->
            part.changes()
                .forEach(
                    change -> grew.compareAndSet(false, person.learn(part.proposalId(), change)));
    // Even without news, a second pass counts the other rows that share a value met late in the
    // first.
    for (int pass = 0; grew.getAndSet(false) || pass < 2; pass++) {
      changes.committed(names, learner);
      changes.previewed(learner);
    }
    person.settle();
    if (person.rowsNamed() > 1) {
      throw Failure.refused(
          "Nothing was erased: %d rows of %s have had those values. Name one by its primary key."
              .formatted(person.rowsNamed(), tables.own().name()));
    }
    if (person.isIn(null, request.reason())) {
      throw Failure.usage(
          "Nothing was erased: the reason holds one of the person's values, and is kept for good."
              + " Give a reference, such as the number of the request.");
    }
  }

  /** Looks at the records that an earlier search has not. */
  private Found search(DataSubject person) throws SQLException {
    Found found = new Found();
    Map<String, ErasedRecord> inTables = new LinkedHashMap<>();
    RecordTables.Receiver inTable =
        entry -> {
          searched.add(entry.recordId());
          RecordType type = Coded.of(RecordType.class, entry.type());
          RecordParts.find(person, type, null, entry.fields())
              .ifPresent(record -> inTables.put(identity(record), record));
        };
    long last =
        Jdbc.first(
                connection,
                "SELECT pg_sequence_last_value('countersign.record_id')",
                row -> row.getLong(1))
            .orElseThrow();
    for (long from = 1; from <= last; from += IDS_IN_READ) {
      RecordTables.read(connection, searched.gaps(from, from + IDS_IN_READ), inTable);
    }
    changes.previewed(part -> searchPreview(person, part).ifPresent(found.previews()::add));
    if (!request.dryRun()) {
      LogPosition.awaitLogged(
          connection, topic, new Found(List.copyOf(inTables.values()), List.of()).recordIds());
    }
    AuditLog.Reader searcher =
        event -> {
          if (event.record() != null) {
            RecordType type = Coded.of(RecordType.class, event.type());
            RecordParts.find(person, type, event.seq(), event.fields())
                .ifPresent(found.records()::add);
          }
        };
    head = readAll(topic, keys, head, searcher);
    found.records().forEach(record -> inTables.remove(identity(record)));
    found.records().addAll(inTables.values());
    return found;
  }

  private static Optional<ErasedPreview> searchPreview(
      DataSubject person, RecordedChanges.Part part) {
    List<Integer> places =
        IntStream.range(0, part.changes().size())
            .filter(i -> person.isIn(part.proposalId(), part.changes().get(i)))
            .boxed()
            .toList();
    return places.isEmpty() && !person.isIn(null, part.binding())
        ? Optional.empty()
        : Optional.of(new ErasedPreview(part.proposalId(), part.revision(), part.part(), places));
  }

  /** After a restore, a record_id is given out again. */
  private static String identity(ErasedRecord record) {
    return record.kept().path("record_id").asText()
        + record.kept().path(record.type().timeColumn());
  }

  private List<String> stillOpen(List<String> proposals) throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT proposal_id::text FROM countersign_state.progress WHERE proposal_id = ANY (?::uuid[]) ORDER BY 1",
        row -> row.getString(1),
        proposals);
  }

  private boolean apply(QualifiedName table, Found found) throws SQLException {
    int items = Math.max(found.records().size(), found.previews().size());
    for (int from = 0; from < items; from += ITEMS_IN_NOTICE) {
      Found part = new Found(slice(found.records(), from), slice(found.previews(), from));
      RemovalNotices.apply(
          connection,
          request.actor(),
          new RemovalNotice(
              request.reason(),
              head,
              part.seqs(),
              part.recordIds(),
              table.toString(),
              null,
              part.records(),
              part.previews(),
              part.spoiled()));
    }
    return true;
  }

  private static <T> List<T> slice(List<T> all, int from) {
    return all.stream().skip(from).limit(ITEMS_IN_NOTICE).toList();
  }

  private Result summary(QualifiedName table, Found all, List<String> withdrawn) {
    Map<String, Integer> rows = new TreeMap<>();
    Map<String, Integer> others = new TreeMap<>();
    for (ErasedRecord record : all.records()) {
      if (record.type() == RecordType.ROW_CHANGE) {
        rows.merge(record.kept().path("table").asText(), 1, Integer::sum);
      } else {
        others.merge(record.type().code(), 1, Integer::sum);
      }
    }
    int previewed = all.previews().stream().mapToInt(each -> each.places().size()).sum();
    return new Result(table, rows, others, previewed, withdrawn, topic.inline(all.seqs()));
  }
}
