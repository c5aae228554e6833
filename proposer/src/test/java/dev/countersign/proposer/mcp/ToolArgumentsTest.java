package dev.countersign.proposer.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.UndoRequests;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.platform.http.BundledYaml;
import dev.countersign.proposer.catalog.CatalogRequest;
import dev.countersign.proposer.statement.QueryRequest;
import dev.countersign.proposer.statement.StatementRequest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolArgumentsTest {
  private static final JsonNode TOOLS = BundledYaml.read(Tools.class, "tools.yaml").path("tools");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select | {'sql':'s','name':'','params':[],'max_rows':null} | {'sql':'s'}
          select | {'max_rows':5.0} | {'max_rows':5}
          select | {'max_rows':'5'} | {'max_rows':5}
          select | {'max_rows':5.5} | {'max_rows':5.5}
          select | {'max_rows':'five'} | {'max_rows':'five'}
          select | {'params':['',null,[],{},'5.0',0,false]} | {'params':['',null,[],{},'5.0',0,false]}
          select | {'params':[5.0,1.0E7,[2.0],5.00,0.5,{'a':1.0},1.0E20]} | {'params':[5,10000000,[2],5.00,0.5,{'a':1.0},1.0E+20]}
          select | {'params':'[1, 2]'} | {'params':[1,2]}
          select | {'params':'[]'} | {}
          catalog | {'schemas':'a, b','include_stats':'false'} | {'schemas':['a','b'],'include_stats':false}
          catalog | {'schemas':[''],'cursor':20.0} | {'cursor':'20'}
          propose | {'expect_rows':0,'wait':0,'until':''} | {'expect_rows':0,'wait':0}
          propose | {'statements':[{'sql':'s','name':'','expect_rows':0.0},{'sql':''}]} | {'statements':[{'sql':'s','expect_rows':0}]}
          propose | {'statements':[{'sql':'','expect_rows':0}]} | {'statements':[{'expect_rows':0}]}
          """)
  void takesArgumentsAsHostsSendThem(String tool, String sent, String meant) {
    assertThat(arguments(tool, sent).rest(JsonNode.class)).hasToString(meant.replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "toolCallId",
        "sessionId",
        "chatInput",
        "action",
        "task_progress",
        "wait_for_previous",
        "explanation",
        "_meta",
        "browser"
      })
  void setsAHostsOwnFieldAside(String name) {
    ToolArguments arguments = arguments("propose", "{'sql':'s','" + name + "':'x'}");

    assertThat(arguments.rest(JsonNode.class)).hasToString("{\"sql\":\"s\"}");
    assertThat(arguments.ignored()).containsExactly(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "expected_rows",
        "expectRows",
        "EXPECT-ROWS",
        "exepct_rws",
        "expectrows",
        "affectedRows",
        "row_count",
        "max_rows",
        "limit",
        "dry_run",
        "dryRun",
        "readOnly",
        "parameters",
        "role",
        "tenant_id",
        "workspace",
        "SQL"
      })
  void refusesAFieldThatMayBeMeantToLimitTheCall(String name) {
    for (String form : new String[] {"{'sql':'s','%s':0}", "{'statements':[{'sql':'s','%s':0}]}"}) {
      assertThatThrownBy(() -> arguments("propose", form.formatted(name)))
          .isInstanceOf(Refusal.class)
          .hasMessageContaining("no argument " + name);
    }
  }

  /** A field that the schema lacked would be taken for a host's own, and ignored. */
  @Test
  void eachToolsSchemaHasEveryFieldOfItsRoute() {
    Map.of(
            "/catalog/inputSchema", CatalogRequest.class,
            "/check_statement/inputSchema", StatementRequest.class,
            "/explain_statement/inputSchema", StatementRequest.class,
            "/select/inputSchema", QueryRequest.class,
            "/propose/inputSchema", ProposalBody.class,
            "/propose/inputSchema/properties/statements/items", ProposalBody.StatementBody.class,
            "/undo/inputSchema", UndoRequests.Body.class)
        .forEach(
            (schema, body) ->
                assertThat(body.getRecordComponents())
                    .extracting(
                        field ->
                            PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(
                                field.getName()))
                    .as(schema)
                    .allMatch(TOOLS.at(schema + "/properties")::has));
  }

  private static ToolArguments arguments(String tool, String sent) {
    return new ToolArguments(
        Json.read(sent.replace('\'', '"'), JsonNode.class), TOOLS.path(tool).path("inputSchema"));
  }
}
