package dev.countersign.model.proposal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One statement as the agent sent it, less its secrets.
 *
 * @param name set when {@code sql} is the text of one of the agent's named statements
 * @param secretParams the parameters, from 1, that {@link SecretValues#placeholder} stands for
 * @param secretCheck a few keyed bits of those, which tell a retry from a request with other
 *     secrets
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Statement(
    String sql,
    List<JsonNode> params,
    @Nullable Long expectRows,
    @Nullable String name,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Integer> secretParams,
    @Nullable String secretCheck) {
  public Statement {
    secretParams = Objects.requireNonNullElse(secretParams, List.of());
  }

  /** A statement without secrets. */
  public Statement(
      String sql, List<JsonNode> params, @Nullable Long expectRows, @Nullable String name) {
    this(sql, params, expectRows, name, List.of(), null);
  }

  public static Statement of(String sql) {
    return new Statement(sql, List.of(), null, null);
  }

  public Statement with(String otherSql, List<JsonNode> otherParams) {
    return new Statement(otherSql, otherParams, expectRows, name, secretParams, secretCheck);
  }

  /** With each parameter that is not secret passed through {@code mask}. */
  public Statement masking(String maskedSql, UnaryOperator<JsonNode> mask) {
    return with(
        maskedSql,
        IntStream.range(0, params.size())
            .mapToObj(i -> secretParams.contains(i + 1) ? params.get(i) : mask.apply(params.get(i)))
            .toList());
  }
}
