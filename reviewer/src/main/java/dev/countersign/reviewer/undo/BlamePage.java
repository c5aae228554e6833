package dev.countersign.reviewer.undo;

import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.http.Problems;
import dev.countersign.reviewer.masking.MaskedEffects;
import dev.countersign.reviewer.page.Frame;
import dev.countersign.reviewer.page.Site;
import dev.countersign.reviewer.page.Visit;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The page that tells one row's history. It asks for the table first, and then for its key. */
@Path("/blame")
public final class BlamePage {
  /** One proposal that changed the row; {@code shown} is that proposal, masked. */
  public record Item(Blame.Entry entry, Proposal shown, String headline) {}

  /**
   * The model of blame.jte.
   *
   * @param key the form's fields, by column
   * @param items null until a whole key has been given
   * @param older the next page's address
   */
  public record Model(
      Frame frame,
      String table,
      Map<String, String> key,
      @Nullable List<Item> items,
      @Nullable String older,
      @Nullable Problem refusal) {}

  private final Site site;
  private final Blame blame;
  private final MaskedEffects maskedEffects;

  public BlamePage(Site site, Blame blame, MaskedEffects maskedEffects) {
    this.site = site;
    this.blame = blame;
    this.maskedEffects = maskedEffects;
  }

  /** The address of a row's history; null if the row has no key, or a masked one. */
  public static @Nullable String link(
      Frame frame, @Nullable QualifiedName table, @Nullable Row key) {
    return table == null
            || key == null
            || key.columns().isEmpty()
            || key.toMap().containsValue(Row.MASKED)
        ? null
        : link(frame, table.toString(), key.toMap());
  }

  private static String link(
      Frame frame, String table, Map<String, ? extends @Nullable String> key) {
    StringBuilder link = new StringBuilder(frame.base() + "/blame?table=" + Frame.encoded(table));
    key.forEach(
        (column, value) ->
            link.append('&')
                .append(Frame.encoded(Blame.KEY_PREFIX + column))
                .append('=')
                .append(Frame.encoded(Objects.requireNonNullElse(value, ""))));
    return link.toString();
  }

  @GET
  public Response page(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          String table = Objects.requireNonNullElse(visit.query().text("table"), "");
          Map<String, String> typed = visit.query().startingWith(Blame.KEY_PREFIX);
          try {
            return site.page("blame", model(visit, table, typed)).build();
          } catch (Refusal refusal) {
            return site.page(
                    "blame", new Model(visit.frame(), table, typed, null, null, refusal.problem()))
                .status(Problems.status(refusal.problem()))
                .build();
          }
        });
  }

  private Model model(Visit visit, String table, Map<String, String> typed) throws SQLException {
    List<String> columns = table.isEmpty() ? List.of() : blame.keyColumns(table);
    if (table.isEmpty() || !(columns.isEmpty() || typed.keySet().equals(Set.copyOf(columns)))) {
      Map<String, String> fields = new LinkedHashMap<>();
      columns.forEach(column -> fields.put(column, typed.getOrDefault(column, "")));
      return new Model(visit.frame(), table, fields, null, null, null);
    }
    Page<Blame.Entry> page = blame.find(visit.reviewer(), visit.query());
    List<Item> items = new ArrayList<>();
    for (Blame.Entry entry : page.items()) {
      items.add(
          new Item(
              entry,
              maskedEffects.mask(visit.reviewer(), entry.proposal()),
              Headline.of(entry.proposal(), false)));
    }
    String older =
        page.nextCursor() == null
            ? null
            : link(visit.frame(), table, typed) + "&cursor=" + page.nextCursor();
    return new Model(visit.frame(), table, typed, items, older, null);
  }
}
