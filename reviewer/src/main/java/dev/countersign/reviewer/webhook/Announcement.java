package dev.countersign.reviewer.webhook;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import dev.countersign.model.text.Glyphs;
import dev.countersign.reviewer.text.Words;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a notice says. It leaves out rows, SQL, the intent and comments, since any of them may hold
 * a row's value.
 *
 * @param rows null until the effect has been measured
 * @param reason a problem's code
 */
record Announcement(
    UUID id,
    State state,
    int revision,
    Instant at,
    String agent,
    @Nullable String tenant,
    @Nullable String workspace,
    String headline,
    @Nullable Integer rows,
    @Nullable String reason,
    String url) {

  private static final int LONGEST_SLACK_TEXT = 2000;

  /** Tells of the move as it was, however far the proposal has gone since. */
  static Announcement of(
      Proposal proposal, State state, int revision, Instant at, String linkBase) {
    Optional<EffectSummary> effect =
        state.isFinal()
            ? proposal.effect()
            : proposal.verifications().stream()
                .filter(each -> each.revision() == revision && state != State.RECEIVED)
                .findFirst()
                .map(Verification::effect);
    String headline =
        effect
            .map(each -> Headline.of(each, proposal.submission().statements()).toString())
            .orElse(state.isFinal() ? Headline.of(proposal, false) : "Being checked");
    Problem problem = state.isFinal() ? proposal.problem() : null;
    Agent agent = proposal.agent();
    return new Announcement(
        proposal.id(),
        state,
        revision,
        at,
        agent.name(),
        agent.tenant(),
        agent.workspace(),
        headline,
        effect.map(EffectSummary::rows).orElse(null),
        problem == null ? null : problem.reason(),
        linkBase + "/proposals/" + proposal.id());
  }

  ObjectNode plain() {
    ObjectNode body =
        Json.MAPPER
            .createObjectNode()
            .put("type", "proposal." + state.code())
            .put("timestamp", at.toString());
    body.set("data", Json.MAPPER.<ObjectNode>valueToTree(this).without("at"));
    return body;
  }

  /** Names go in plain-text blocks, where Slack reads no mention, link or markup. */
  ObjectNode slack() {
    String status = Words.state(state) + (reason == null ? "" : " (" + reason + ")");
    String who =
        Stream.of(agent, tenant, workspace)
            .filter(Objects::nonNull)
            .map(Glyphs::plain)
            .collect(Collectors.joining(" · "));
    ObjectNode body = Json.MAPPER.createObjectNode();
    body.put("text", escaped(status + ": " + headline))
        .put("mrkdwn", false)
        .put("unfurl_links", false);
    ArrayNode blocks = body.putArray("blocks");
    blocks.addObject().put("type", "section").set("text", plainText(status + ": " + headline));
    blocks
        .addObject()
        .put("type", "context")
        .putArray("elements")
        .add(plainText(who + (revision > 1 ? " · revision " + revision : "")))
        .addObject()
        .put("type", "mrkdwn")
        .put("text", "<" + escaped(url) + "|Open in Countersign>");
    return body;
  }

  private static ObjectNode plainText(String text) {
    String safe = escaped(text);
    return Json.MAPPER
        .createObjectNode()
        .put("type", "plain_text")
        .put("emoji", false)
        .put(
            "text",
            safe.length() <= LONGEST_SLACK_TEXT
                ? safe
                : safe.substring(0, LONGEST_SLACK_TEXT - 1) + "…");
  }

  private static String escaped(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
