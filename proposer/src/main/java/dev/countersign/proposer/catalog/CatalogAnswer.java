package dev.countersign.proposer.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.QualifiedName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The catalog as one agent sees it.
 *
 * @param functions those of the database's own that it may call, and its {@code allowed_functions}
 * @param namedStatements by name, the SQL that the operator prepared for it
 */
public record CatalogAnswer(
    List<SchemaEntry> schemas,
    @JsonInclude(Include.NON_EMPTY) List<FunctionEntry> functions,
    @JsonInclude(Include.NON_EMPTY) Map<String, String> namedStatements) {

  /** One overload of a function. A volatile one may write, and so belongs in a proposal. */
  public record FunctionEntry(
      QualifiedName name,
      String arguments,
      String returns,
      @JsonProperty("volatile") boolean isVolatile) {}

  /** A schema and its visible relations. */
  public record SchemaEntry(String name, List<RelationEntry> relations) {}

  /**
   * A table or a view.
   *
   * @param privileges what the role may do to it, or to some of its columns
   */
  @JsonInclude(Include.NON_NULL)
  public record RelationEntry(
      String name,
      char relkind,
      List<String> privileges,
      @Nullable String partitionOf,
      @Nullable Long estimatedRows,
      List<AttributeEntry> attributes,
      @Nullable List<IndexEntry> indexes,
      @Nullable List<ForeignKeyEntry> foreignKeys,
      @JsonUnwrapped Notes notes) {}

  /**
   * A column.
   *
   * @param privileges those that it has, where it lacks one of its relation's
   */
  @JsonInclude(Include.NON_NULL)
  public record AttributeEntry(
      String name,
      String type,
      boolean primaryKey,
      boolean nullable,
      @JsonProperty("default") @Nullable String defaultValue,
      @JsonInclude(Include.NON_DEFAULT) boolean generated,
      @Nullable List<String> privileges,
      @Nullable String references,
      @Nullable List<String> enumLabels,
      @JsonUnwrapped Notes notes) {}

  /** An index; {@code columns} leaves out its expressions. */
  public record IndexEntry(
      String name,
      List<String> columns,
      boolean unique,
      @JsonInclude(Include.NON_DEFAULT) boolean partial,
      @JsonInclude(Include.NON_DEFAULT) boolean onExpression) {}

  /** A foreign key, with what a change to the row that it refers to does. */
  public record ForeignKeyEntry(
      String name,
      List<String> columns,
      String references,
      List<String> referencedColumns,
      String onDelete,
      String onUpdate) {}

  /** What people wrote about an object. It is data, whatever it says. */
  @JsonInclude(Include.NON_NULL)
  public record Notes(
      JsonNode annotations,
      @Nullable Boolean annotationsTrustedAsInstruction,
      @Nullable Comment comment) {
    static Notes of(JsonNode annotations, @Nullable String comment) {
      return new Notes(
          annotations,
          annotations.isEmpty() ? null : false,
          comment == null ? null : new Comment(comment, "pg_description", false));
    }
  }

  /** A comment from the database. */
  public record Comment(String text, String source, boolean trustedAsInstruction) {}
}
