package dev.countersign.model.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ReviewTermsTest {
  private static final Set<String> DBA = Set.of("dba");
  private static final Set<String> BOTH = Set.of("dba", "finance");
  private static final ReviewTerms ONE_FROM_EACH = new ReviewTerms("r", 2, Set.of(), BOTH, "");

  @Test
  void eachGroupNeedsAPersonOfItsOwn() {
    assertThat(ONE_FROM_EACH.areMetBy(List.of(BOTH))).isFalse();
    assertThat(ONE_FROM_EACH.areMetBy(List.of(DBA, DBA))).isFalse();
    assertThat(ONE_FROM_EACH.areMetBy(List.of(BOTH, DBA))).isTrue();
    assertThat(ONE_FROM_EACH.progress(List.of(DBA, DBA)))
        .isEqualTo("1 of 2 approvals; still needs someone from finance");
  }

  @Test
  void someoneOutsideTheGroupsCountsOnlyWhereMorePeopleAreAskedFor() {
    ReviewTerms three = new ReviewTerms("r", 3, Set.of(), BOTH, "");

    assertThat(ONE_FROM_EACH.admits(Set.of("sales"))).isFalse();
    assertThat(three.areMetBy(List.of(BOTH, DBA))).isFalse();
    assertThat(three.areMetBy(List.of(BOTH, DBA, Set.of()))).isTrue();
  }

  @Property(tries = 500, seed = "16")
  void theTermsAreMetExactlyWhenSomeChoiceOfPeopleCoversTheGroups(@ForAll long seed) {
    Random random = new Random(seed);
    List<Set<String>> people =
        Stream.generate(
                () ->
                    Stream.of("a", "b", "c")
                        .filter(any -> random.nextInt(5) < 2)
                        .collect(Collectors.toSet()))
            .limit(5)
            .toList();
    boolean covered =
        IntStream.range(0, 125)
            .mapToObj(i -> List.of(i % 5, i / 5 % 5, i / 25))
            .filter(chosen -> Set.copyOf(chosen).size() == 3)
            .anyMatch(
                chosen ->
                    people.get(chosen.get(0)).contains("a")
                        && people.get(chosen.get(1)).contains("b")
                        && people.get(chosen.get(2)).contains("c"));

    assertThat(new ReviewTerms("r", 3, Set.of(), Set.of("a", "b", "c"), "").areMetBy(people))
        .isEqualTo(covered);
  }
}
