package dev.countersign.audit.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.SigningKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TopicChainTest {
  private final List<Event> believed = new ArrayList<>();
  private final List<Flaw> flaws = new ArrayList<>();

  @Property(seed = "11", tries = 60)
  void exactlyTheStrayRecordsAreNamedAndOnlyAnAcknowledgementClearsThem(@ForAll long seed) {
    Random random = new Random(seed);
    SeededLog log = SeededLog.of(random, 10);
    List<Event> topic = new ArrayList<>();
    Ranges strays = new Ranges();
    for (Event event : log.events) {
      topic.add(event);
      if (random.nextInt(3) == 0 || event.seq() == 10) {
        strays.add(topic.size());
        topic.add(stray(random, log, event));
      }
    }
    assertThat(read(topic).strays()).hasToString(strays.toString());
    assertThat(believed).isEqualTo(log.events);
    assertThat(flaws).hasSize(1);

    log.admin(
        "operator",
        Acknowledgement.ACTION,
        new Acknowledgement("why", strays, log.events.get(0).hash()));
    topic.add(log.events.get(10));
    assertThat(read(topic).strays().isEmpty()).isTrue();
    assertThat(flaws).isEmpty();

    topic.add(null);
    assertThat(read(topic).strays().inWords()).isEqualTo(Integer.toString(topic.size() - 1));
    assertThat(flaws).singleElement().extracting(Flaw::seq).isEqualTo(12L);
  }

  @Test
  void neitherTheReviewersLoginNorAnotherLogsEventAcknowledgesAnything() {
    SeededLog log = SeededLog.of(new Random(1), 3);
    Ranges first = Ranges.parse("{[0,1)}");
    log.admin(
            "reviewer",
            Acknowledgement.ACTION,
            new Acknowledgement("why", first, log.events.get(0).hash()))
        .admin("operator", Acknowledgement.ACTION, new Acknowledgement("why", first, "another"))
        .admin("operator", Acknowledgement.ACTION, Map.of("reason", "malformed"));
    List<Event> topic = new ArrayList<>(log.events);
    topic.add(0, null);
    assertThat(read(topic).strays().inWords()).isEqualTo("0");
  }

  private static Event stray(Random random, SeededLog log, Event last) {
    Event forged = Event.after(last.link(), "decision", null, "00", "{}");
    return switch (random.nextInt(5)) {
      case 0 -> null;
      case 1 -> forged;
      case 2 -> forged.withSignature(SigningKey.generate().sign(forged.link()));
      case 3 -> last.withRecord(last.salt(), "{}");
      default -> Event.of(log.events.get(random.nextInt((int) last.seq())).toAvro());
    };
  }

  private AuditLog.Extent read(List<Event> topic) {
    believed.clear();
    flaws.clear();
    TopicChain chain = new TopicChain(AuditTopic.Place.START, SeededLog.KEYS, believed::add);
    for (int offset = 0; offset < topic.size(); offset++) {
      chain.accept(offset, topic.get(offset));
    }
    return chain.end(flaws::add);
  }
}
