package dev.countersign.model.highlight;

import dev.countersign.model.effect.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Describes each row by the traits of one field, and has them scored. */
final class FieldTraits {
  /** Times within an hour of each other are taken to be together. */
  private static final double AN_HOUR = 1.0 / 24;

  /** So are amounts within 2%, and lengths within a tenth. */
  private static final double TWO_PERCENT = 0.02;

  private static final double A_TENTH = 0.1;

  /** Added to lengths, so that two letters are not far from four. */
  private static final int SHORT = 8;

  /** Format characters, less the two joiners that emoji and some scripts need. */
  private static final Pattern CONCEALING = Pattern.compile("[\\p{Cf}&&[^\\x{200c}\\x{200d}]]");

  private final Field field;
  private final Operation operation;
  private final Scores scores;

  /** The rows that a rule accounts for, whose new values are therefore no surprise. */
  private BitSet explained = new BitSet();

  FieldTraits(Field field, Operation operation, Scores scores) {
    this.field = field;
    this.operation = operation;
    this.scores = scores;
  }

  /** A value that is set at commit means nothing in a preview, but a time keeps its distance. */
  void score(boolean setAtCommit) {
    if (setAtCommit) {
      if (field.values().type() == Series.Type.TIME) {
        FieldTraits written = new FieldTraits(field.only(field::isChanged), operation, scores);
        written.distance(written.field.values(), "becomes");
      }
      return;
    }
    if (operation != Operation.UPDATE) {
      value(field.values(), "is");
      spelling(field.values(), "is");
      if (operation == Operation.INSERT) {
        written();
      }
      return;
    }
    Field changed = field.only(field::isChanged);
    boolean rarelyChanged = 2 * changed.size() < field.size();
    labels(
        rarelyChanged ? Scores.Role.CHANGE : Scores.Role.CONTEXT,
        field::isChanged,
        (i, others) ->
            rarelyChanged
                ? "changes, and does not in the other " + others
                : "stays as it is, and changes in the other " + others);
    if (changed.size() > 0) {
      new FieldTraits(changed, operation, scores).update();
    } else if (field.values().type() != Series.Type.TIME) {
      // A row that a loose WHERE clause caught often differs in a column that is left alone.
      rareValue(field.values(), "is", Scores.Role.CONTEXT);
    }
  }

  private void update() {
    Series before = Objects.requireNonNull(field.before());
    Series after = field.values();
    Optional<ChangePattern> pattern = ChangePattern.of(before, after);
    if (pattern.isPresent()) {
      ChangePattern rule = pattern.get();
      labels(
          Scores.Role.CHANGE,
          rule.followers()::get,
          (i, others) -> move(i) + "; the other " + others + " " + rule.phrase());
      if (rule.overwrites()) {
        value(before, "was");
      }
      explained = rule.followers();
    }
    value(after, "becomes");
    spelling(after, "becomes");
    if (after.isOrdered()) {
      movement(before, after);
    }
    explained = new BitSet();
    written();
  }

  /** For updates that follow no one rule: which way each value moves, and how far. */
  private void movement(Series before, Series after) {
    double[] steps = measures(i -> after.measure(i) - before.measure(i));
    labels(
        Scores.Role.VALUE,
        i -> steps[i] < 0,
        (i, others) -> move(i) + "; the other " + others + " go the other way");
    Scores.Explanation far = (i, others) -> move(i) + ", out of step with the other " + others;
    add(Scores.Role.VALUE, Surprise.ofMeasures(Surprise.compressed(steps), TWO_PERCENT), far);
    if (after.type() == Series.Type.AMOUNT) {
      double[] ratios = measures(i -> Math.log(after.measure(i) / before.measure(i)));
      add(Scores.Role.VALUE, Surprise.ofMeasures(ratios, TWO_PERCENT), far);
    }
  }

  private void value(Series values, String verb) {
    rareValue(values, verb, Scores.Role.VALUE);
    double nearZero = values.type() == Series.Type.AMOUNT ? 4 * usualGap(values) : 0;
    boolean zeroIsNatural =
        IntStream.range(0, field.size())
            .anyMatch(i -> values.measure(i) != 0 && Math.abs(values.measure(i)) <= nearZero);
    IntFunction<String> sort = i -> sort(values, i, zeroIsNatural);
    labels(
        Scores.Role.VALUE,
        sort,
        (i, others) ->
            verb + " " + values.show(i) + "; none of the other " + others + " is " + sort.apply(i));
    if (values.isOrdered()) {
      distance(values, verb);
    }
  }

  private void rareValue(Series values, String verb, Scores.Role role) {
    labels(
        role,
        i -> Optional.ofNullable(values.text(i)),
        (i, others) -> verb + " " + values.show(i) + ", unlike the other " + others);
  }

  private void distance(Series values, String verb) {
    double[] measures = measures(values::measure);
    add(
        Scores.Role.VALUE,
        values.type() == Series.Type.TIME
            ? Surprise.ofMeasures(measures, AN_HOUR)
            : Surprise.ofMeasures(Surprise.compressed(measures), TWO_PERCENT),
        (i, others) -> verb + " " + values.show(i) + ", far from the other " + others);
  }

  private void spelling(Series values, String verb) {
    if (values.type() != Series.Type.TEXT) {
      return;
    }
    List<String> texts =
        IntStream.range(0, field.size())
            .mapToObj(i -> Objects.requireNonNullElse(values.text(i), ""))
            .toList();
    Scores.Explanation unlike =
        (i, others) -> verb + " " + values.show(i) + ", not of the form of the other " + others;
    // Each spelling counts once, so that New York is no surprise among ten cities.
    Map<String, Integer> counts = new LinkedHashMap<>();
    texts.forEach(text -> counts.merge(text, 1, Integer::sum));
    List<String> spellings = List.copyOf(counts.keySet());
    List<double[]> traits = new ArrayList<>();
    TextForms.of(spellings).forEach(forms -> traits.add(Surprise.ofLabels(forms)));
    traits.add(
        Surprise.ofMeasures(
            spellings.stream().mapToDouble(text -> Math.log(SHORT + text.length())).toArray(),
            A_TENTH));
    Map<String, Double> bits = new HashMap<>();
    for (int i = 0; i < spellings.size(); i++) {
      double most = Surprise.odds(texts.size(), counts.getOrDefault(spellings.get(i), 1));
      for (double[] trait : traits) {
        bits.merge(spellings.get(i), Math.min(trait[i], most), Math::max);
      }
    }
    add(Scores.Role.FORM, measures(i -> bits.getOrDefault(texts.get(i), 0.0)), unlike);
    if (operation != Operation.DELETE) {
      Duplicates.Twins twins = Duplicates.ofTexts(texts);
      add(
          Scores.Role.FORM,
          twins.bits(),
          (i, others) ->
              verb
                  + " "
                  + values.show(i)
                  + ", and another row has "
                  + values.show(twins.partner()[i]));
    }
  }

  /** No ordinary value has a direction mark or a zero-width character, however few the rows are. */
  private void written() {
    Series values = field.values();
    add(
        Scores.Role.CHANGE,
        measures(i -> CONCEALING.matcher(String.valueOf(values.text(i))).find() ? 4 : 0),
        (i, others) -> "holds a character that cannot be seen");
  }

  private static String sort(Series values, int i, boolean zeroIsNatural) {
    String text = values.text(i);
    double measure = values.measure(i);
    if (text == null) {
      return "NULL";
    } else if (text.isBlank()) {
      return "empty";
    } else if (values.isOrdered() && Double.isNaN(measure)) {
      return "of that kind";
    } else if (values.type() != Series.Type.AMOUNT) {
      return "filled in";
    }
    return measure < 0 ? "negative" : measure == 0 && !zeroIsNatural ? "zero" : "positive";
  }

  /** The median gap between neighbouring values. */
  private double usualGap(Series values) {
    double[] sorted =
        Arrays.stream(measures(values::measure)).filter(Double::isFinite).sorted().toArray();
    double[] gaps =
        IntStream.range(1, sorted.length)
            .mapToDouble(i -> sorted[i] - sorted[i - 1])
            .filter(gap -> gap > 0)
            .sorted()
            .toArray();
    return gaps.length == 0 ? 0 : gaps[gaps.length / 2];
  }

  private String move(int i) {
    return "goes from "
        + Objects.requireNonNull(field.before()).show(i)
        + " to "
        + field.values().show(i);
  }

  private double[] measures(IntToDoubleFunction measure) {
    return IntStream.range(0, field.size()).mapToDouble(measure).toArray();
  }

  private void labels(Scores.Role role, IntFunction<?> label, Scores.Explanation explanation) {
    add(
        role,
        Surprise.ofLabels(IntStream.range(0, field.size()).mapToObj(label).toList()),
        explanation);
  }

  private void add(Scores.Role role, double[] bits, Scores.Explanation explanation) {
    explained.stream().forEach(i -> bits[i] = 0);
    scores.add(
        field.ordinals(),
        field.column(),
        role,
        bits,
        (i, others) -> field.name() + " " + explanation.of(i, others));
  }
}
