package dev.countersign.system.faults;

import dev.countersign.embedded.LocalPostgres;
import dev.countersign.store.Login;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Seven services, each with its own connections, and the faults that can strike them. */
final class Cluster implements AutoCloseable {
  enum Fault {
    KILL,
    CUT_FROM_POSTGRES,
    CUT_FROM_KAFKA,
    KAFKA_OUTAGE,
    POSTGRES_CRASH,
    REBALANCE
  }

  private static final List<Login> MEMBERS =
      List.of(
          Login.PROPOSER,
          Login.REVIEWER,
          Login.VERIFIER,
          Login.VERIFIER,
          Login.EXECUTOR,
          Login.EXECUTOR,
          Login.AUDITOR);

  private final Rig rig;
  private final LocalPostgres postgres;
  private final List<Instance> members = new CopyOnWriteArrayList<>();
  private final List<CompletableFuture<Void>> dying = new ArrayList<>();
  private Instance guest;

  Cluster(Rig rig, LocalPostgres postgres) throws IOException {
    this.rig = rig;
    this.postgres = postgres;
    for (int member = 0; member < MEMBERS.size(); member++) {
      members.add(start(member));
    }
  }

  private Instance start(int member) throws IOException {
    Login service = MEMBERS.get(member);
    return new Instance(rig, service, service == Login.AUDITOR ? null : service.code() + member);
  }

  /** The address of the proposer or the reviewer, which changes when it is replaced. */
  String url(Login service) {
    return members.get(MEMBERS.indexOf(service)).url();
  }

  /** Returns when the cause of the fault has gone, whether or not the services have recovered. */
  void strike(Fault fault, Random random) throws IOException, InterruptedException {
    int victim = random.nextInt(MEMBERS.size());
    switch (fault) {
      case KILL -> {
        dying.add(members.get(victim).kill());
        members.set(victim, start(victim));
      }
      case CUT_FROM_POSTGRES -> members.get(victim).postgres.cut();
      case CUT_FROM_KAFKA -> members.get(victim).kafka.cut();
      case KAFKA_OUTAGE -> {
        members.forEach(member -> member.kafka.hold());
        Thread.sleep(200 + random.nextInt(1000));
        members.forEach(member -> member.kafka.cut());
      }
      case POSTGRES_CRASH -> {
        postgres.crash();
        postgres.start();
      }
      case REBALANCE -> joinOrLeave(random.nextBoolean() ? Login.VERIFIER : Login.EXECUTOR);
    }
  }

  private void joinOrLeave(Login service) throws IOException {
    if (guest == null) {
      guest = new Instance(rig, service, null);
    } else {
      guest.close();
      guest = null;
    }
  }

  @Override
  public void close() {
    Stream.concat(members.stream(), Stream.ofNullable(guest))
        .forEach(member -> dying.add(member.kill()));
    dying.forEach(CompletableFuture::join);
  }
}
