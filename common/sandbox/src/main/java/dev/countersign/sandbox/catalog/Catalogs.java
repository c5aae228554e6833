package dev.countersign.sandbox.catalog;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Footprint;
import dev.countersign.guard.catalog.MaskedColumns;
import dev.countersign.guard.syntax.Parser;
import dev.countersign.model.Annotation;
import dev.countersign.model.Refusal;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.store.review.Annotations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a catalog snapshot that is never more than two seconds behind the database, without event
 * triggers. In a large schema, a statement has only its own part of the snapshot checked.
 *
 * <p>Any call may borrow a connection, so make it before taking one from the same pool.
 */
public final class Catalogs {
  private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
  private static final long STALE_NANOS = TimeUnit.MILLISECONDS.toNanos(1800);

  /** Checking a part pays only if it has fewer names than this share of all relations. */
  private static final int RELATIONS_PER_NAME = 10;

  private static final int FEWEST_NAMES = 20;

  /**
   * A catalog with its masks, the roles that it was read for, and when the database last matched
   * it.
   */
  private record Snapshot(
      Catalog catalog,
      Fingerprints fingerprints,
      List<Annotation> annotations,
      MaskedColumns masks,
      Set<String> roles,
      long checkedAt,
      Map<String, AgentView> views) {
    Snapshot confirmedAt(long time) {
      return new Snapshot(catalog, fingerprints, annotations, masks, roles, time, views);
    }
  }

  private final DataSource source;
  private final Parser parser = new Parser();
  private final ReentrantLock checking = new ReentrantLock();
  private final Object checkingPart = new Object();
  private volatile @Nullable Snapshot snapshot;

  public Catalogs(DataSource source) {
    this.source = source;
  }

  /** Reads a snapshot with the privileges of these roles. Any login can. */
  public static Catalog load(Connection connection, Collection<String> roles) throws SQLException {
    return CatalogReader.read(connection, roles, new Parser());
  }

  /** Loads the parser, so that the first statement does not wait for it. */
  public void warmUp() {
    parser.warmUp();
  }

  public Catalog current(Policy policy) throws SQLException {
    return snapshot(policy).catalog();
  }

  public AgentView view(AgentPolicy agent, Policy policy) throws SQLException {
    return view(snapshot(policy), agent, policy);
  }

  /** For the statements that {@link #check} has just seen. Other parts of it may be out of date. */
  public AgentView viewAfterCheck(AgentPolicy agent, Policy policy) throws SQLException {
    Snapshot last = snapshot;
    return view(last != null && covers(last, policy) ? last : snapshot(policy), agent, policy);
  }

  private static AgentView view(Snapshot current, AgentPolicy agent, Policy policy) {
    AgentView view = current.views().get(agent.name());
    if (view == null || !view.isFor(agent, policy)) {
      view = new AgentView(current.catalog(), agent, policy, current.masks());
      current.views().put(agent.name(), view);
    }
    return view;
  }

  /** On return, the snapshot holds every change that was committed before the call. */
  public void refresh() throws SQLException {
    long now = System.nanoTime();
    checking.lock();
    try {
      Snapshot last = snapshot;
      if (last != null) {
        checkedSince(now, last.roles());
      }
    } finally {
      checking.unlock();
    }
  }

  /** Guards a statement. A name that seems to be missing may be a moment old, so it looks again. */
  public CheckedStatement check(String sql, Purpose purpose, AgentPolicy agent, Policy policy)
      throws SQLException {
    CheckedStatement passed = passOnOwnPart(sql, purpose, agent, policy);
    if (passed != null) {
      return passed;
    }
    try {
      return Guard.check(sql, purpose, view(agent, policy));
    } catch (Refusal refusal) {
      if (!refusal.problem().reason().startsWith("undefined_")) {
        throw refusal;
      }
      refresh();
      return Guard.check(sql, purpose, view(agent, policy));
    }
  }

  /**
   * The statement, if it passes on the last snapshot and the part of that which it depends on is
   * still current. In any other case the whole snapshot has to be checked.
   */
  private @Nullable CheckedStatement passOnOwnPart(
      String sql, Purpose purpose, AgentPolicy agent, Policy policy) throws SQLException {
    Snapshot last = snapshot;
    int most = last == null ? 0 : last.catalog().relations().size() / RELATIONS_PER_NAME;
    if (last == null
        || most < FEWEST_NAMES
        || !covers(last, policy)
        || System.nanoTime() - last.checkedAt() < RECHECK_NANOS) {
      return null;
    }
    AgentView view = view(last, agent, policy);
    CheckedStatement passed;
    try {
      passed = Guard.check(sql, purpose, view);
    } catch (Refusal perhapsOutOfDate) {
      return null;
    }
    Set<String> names = Footprint.of(sql, passed.relations(), view, most).orElse(null);
    if (names == null || passed.isDdl()) {
      return null;
    }
    names.addAll(StalePolicies.tablesNamed(view, policy));
    return names.size() <= most && isCurrent(last, names) ? passed : null;
  }

  private boolean isCurrent(Snapshot last, Set<String> names) throws SQLException {
    Fingerprints fingerprints = last.fingerprints();
    synchronized (checkingPart) {
      long now = System.nanoTime();
      if (fingerprints.matchedSince(names, now - RECHECK_NANOS)) {
        return true;
      }
      try (Connection connection = source.getConnection()) {
        return SessionDefaultsReader.read(connection).equals(last.catalog().sessionDefaults())
            && Annotations.load(connection).equals(last.annotations())
            && fingerprints.match(connection, names, now);
      }
    }
  }

  private Snapshot snapshot(Policy policy) throws SQLException {
    long now = System.nanoTime();
    Snapshot last = snapshot;
    if (last != null && covers(last, policy) && now - last.checkedAt() < STALE_NANOS) {
      // While one caller checks, the others carry on with a snapshot that is still young enough.
      if (now - last.checkedAt() < RECHECK_NANOS || !checking.tryLock()) {
        return last;
      }
    } else {
      checking.lock();
    }
    try {
      Set<String> roles = new HashSet<>(last == null ? Set.of() : last.roles());
      policy.agents().values().forEach(agent -> roles.add(agent.role()));
      return checkedSince(now - RECHECK_NANOS, roles);
    } finally {
      checking.unlock();
    }
  }

  private static boolean covers(Snapshot snapshot, Policy policy) {
    for (AgentPolicy agent : policy.agents().values()) {
      if (!snapshot.roles().contains(agent.role())) {
        return false;
      }
    }
    return true;
  }

  private Snapshot checkedSince(long time, Set<String> roles) throws SQLException {
    Snapshot last = snapshot;
    if (last != null && !last.roles().containsAll(roles)) {
      last = null;
    }
    if (last != null && last.checkedAt() - time > 0) {
      return last;
    }
    long now = System.nanoTime();
    try (Connection connection = source.getConnection()) {
      Snapshot kept = last != null && isCurrent(last.catalog(), connection) ? last : null;
      Fingerprints fingerprints = kept != null ? kept.fingerprints() : new Fingerprints(connection);
      Catalog catalog =
          kept != null ? kept.catalog() : CatalogReader.read(connection, roles, parser);
      List<Annotation> annotations = Annotations.load(connection);
      Snapshot next =
          kept != null && kept.annotations().equals(annotations)
              ? kept.confirmedAt(now)
              : new Snapshot(
                  catalog,
                  fingerprints,
                  annotations,
                  CatalogReader.masks(connection, annotations, catalog),
                  kept != null ? kept.roles() : roles,
                  now,
                  new ConcurrentHashMap<>());
      snapshot = next;
      return next;
    }
  }

  private static boolean isCurrent(Catalog catalog, Connection connection) throws SQLException {
    return CatalogReader.version(connection).equals(catalog.version())
        && SessionDefaultsReader.read(connection).equals(catalog.sessionDefaults());
  }
}
