package dev.countersign.audit.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class RangesTest {
  @Property(seed = "3", tries = 300)
  void agreesWithASetOfBits(
      @ForAll @Size(max = 30) List<@IntRange(max = 100) Integer> starts,
      @ForAll @IntRange(max = 100) int from) {
    Ranges ranges = new Ranges();
    BitSet bits = new BitSet();
    for (int start : starts) {
      ranges.add(start, start + start % 7);
      bits.set(start, start + start % 7);
    }
    Ranges reread = Ranges.parse(ranges.toString());
    Ranges gaps = ranges.gaps(from, from + 20);
    assertThat(ranges.size()).isEqualTo(bits.cardinality());
    assertThat(ranges.toString()).doesNotContainPattern(",(\\d+)\\),\\[\\1,");
    for (int n = 0; n < 130; n++) {
      assertThat(reread.contains(n)).isEqualTo(bits.get(n));
      assertThat(gaps.contains(n)).isEqualTo(!bits.get(n) && n >= from && n < from + 20);
    }
  }
}
