package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.model.Failure;
import dev.countersign.store.RecordType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Finds one proposal's events in a log. */
public final class ProposalEvents {
  private ProposalEvents() {}

  /** The proposal's own events, then the proposals that undo it; a unique prefix names it. */
  public static List<Event> of(
      AuditLog log, TrustedKeys keys, String idPrefix, Consumer<Flaw> flaws) {
    String prefix = idPrefix.toLowerCase(Locale.ROOT);
    SortedSet<String> ids = new TreeSet<>();
    List<Event> story = new ArrayList<>();
    log.read(
        keys,
        event -> {
          String id = event.proposalId();
          if (id != null && id.startsWith(prefix)) {
            ids.add(id);
            story.add(event);
          } else if (!ids.isEmpty() && undoes(event, ids.first())) {
            story.add(event);
          }
          if (ids.size() > 1) {
            throw Failure.usage(
                "More than one proposal starts with %s: %s. Give more of the id."
                    .formatted(prefix, String.join(", ", ids)));
          }
        },
        flaws);
    if (ids.isEmpty()) {
      throw Failure.refused(
          "The log has no proposal whose id starts with " + prefix + ". Check the id.");
    }
    return story;
  }

  private static boolean undoes(Event event, String id) {
    return event.is(RecordType.PROPOSAL)
        && String.valueOf(event.readable()).contains(id)
        && event.fields().path("undoes").toString().contains(id);
  }
}
