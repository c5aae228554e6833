package dev.countersign.platform.http;

import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.platform.MemoryBudget;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.Context;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.glassfish.jersey.server.CloseableService;
import org.jspecify.annotations.Nullable;

/**
 * Admits requests by count and by the memory that they take, and answers the rest with 429. A body
 * is charged as it is read, which is after its sender has been authenticated.
 */
public final class RequestAdmission implements ContainerRequestFilter {
  private static final int MOST_REQUESTS = 4096;

  /** Each request has this much of its own, so that large ones never crowd small ones out. */
  private static final int FREE_BYTES = 16 << 10;

  /**
   * A body is held as bytes, as characters, as values, and again for the database and the answer.
   */
  private static final int PER_BYTE = 8;

  /** What an item of a JSON or SQL list costs as objects. A comma or a bracket is taken for one. */
  private static final int PER_VALUE = 640;

  /** The limits on JSON values and on SQL tokens keep the cost of more from growing. */
  private static final int MOST_VALUES = 64_000;

  private static final String ACCOUNT = RequestAdmission.class.getName();

  private final Semaphore places = new Semaphore(MOST_REQUESTS);
  private final MemoryBudget budget;

  @Context private @Nullable CloseableService atTheEnd;

  public RequestAdmission(MemoryBudget budget) {
    this.budget = budget;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    if (Set.of("health", "metrics").contains(request.getUriInfo().getPath())) {
      return;
    }
    if (!places.tryAcquire()) {
      throw busy();
    }
    Account account = new Account(request.getEntityStream());
    Objects.requireNonNull(atTheEnd).add(account::settle);
    request.setProperty(ACCOUNT, account);
    request.setEntityStream(account);
  }

  /** Charges a request for the answer that it has loaded. Only one that changed nothing may be. */
  public static void chargeFor(ContainerRequestContext request, Object answer) {
    ((Account) request.getProperty(ACCOUNT)).charge(2L * Json.write(answer).length());
  }

  private static Refusal busy() {
    return new Refusal(
        Reason.POOL_EXHAUSTED,
        "Countersign is holding as many requests as its memory allows. Nothing ran.",
        "It is safe to retry: wait a moment and send the same request again.");
  }

  /** One request's body, and the memory that the request holds. */
  private final class Account extends FilterInputStream {
    private final List<MemoryBudget.Reservation> held = new ArrayList<>();
    private long charged;
    private long reserved;
    private int values;

    Account(InputStream body) {
      super(body);
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int read = in.read(into, offset, length);
      int before = values;
      for (int i = offset; i < offset + read && values < MOST_VALUES; i++) {
        values += into[i] == ',' || into[i] == '[' || into[i] == '{' ? 1 : 0;
      }
      try {
        charge((long) PER_BYTE * Math.max(read, 0) + (long) PER_VALUE * (values - before));
      } catch (Refusal refusal) {
        Bodies.discard(in);
        throw refusal;
      }
      return read;
    }

    synchronized void charge(long bytes) {
      charged += bytes;
      // The largest request may take the whole budget, less what rounding loses, and no more.
      long lacking = Math.min(charged - FREE_BYTES, budget.capacity() / 8 * 7) - reserved;
      if (lacking > 0) {
        long wanted = Math.max(lacking, FREE_BYTES);
        Optional<MemoryBudget.Reservation> more = budget.tryTake(wanted);
        if (more.isEmpty()) {
          giveBack();
          throw busy();
        }
        held.add(more.get());
        reserved += wanted;
      }
    }

    private synchronized void giveBack() {
      held.forEach(MemoryBudget.Reservation::close);
    }

    void settle() {
      giveBack();
      places.release();
    }
  }
}
