package dev.countersign.platform.identity;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.platform.settings.Manual;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The claims are shaped as each provider's documentation describes them. */
class PersonTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      quoteCharacter = '`',
      textBlock =
          """
          reviewer_groups: dba ;; 'email': 'a@x.test', 'email_verified': true, 'reviewer': 'b', 'groups': ['dba'] ;; admits a@x.test
          reviewer_groups: dba ;; 'email': 'a@x.test', 'email_verified': 'true', 'groups': 'dba' ;; admits a@x.test
          reviewer_groups: dba ;; 'email': 'a@x.test', 'email_verified': false, 'groups': ['dba'] ;; has not verified
          reviewer_groups: dba ;; 'email': 'a@x.test', 'groups': ['dba'] ;; does not say that it has verified
          reviewer_groups: dba ;; 'reviewer': 'a', 'email_verified': true, 'groups': ['dba'] ;; email, which names the person, is missing
          reviewer_groups: dba ;; 'email': 'Rule:a', 'email_verified': true, 'groups': ['dba'] ;; starts with 'rule:'
          reviewer_groups: dba ;; 'email': 'a\\u200b@x.test', 'email_verified': true, 'groups': ['dba'] ;; partly invisible
          reviewer_groups: dba, claims: {reviewer: email} ;; 'email': 'a@x.test', 'groups': ['dba'] ;; admits a@x.test
          reviewer_groups: dba, claims: {reviewer: email} ;; 'email': 'a@x.test', 'email_verified': false, 'groups': ['dba'] ;; has not verified
          reviewer_groups: dba, claims: {reviewer: upn, groups: roles} ;; 'upn': 'a@x.test', 'email': 'b@x.test', 'roles': ['dba'], '_claim_names': {'groups': 'src1'} ;; admits a@x.test
          reviewer_groups: dba, claims: {reviewer: upn, groups: roles} ;; 'email': 'a@x.test', 'email_verified': true, 'roles': ['dba'] ;; upn, which names the person, is missing
          reviewer_groups: dba, claims: {reviewer: upn} ;; 'upn': 'a@x.test', '_claim_names': {'groups': 'src1'} ;; too many groups
          reviewer_groups: [email:a@x.test] ;; 'email': 'A@x.test', 'email_verified': true ;; admits A@x.test
          reviewer_groups: [email:a@x.test] ;; 'email': 'b@x.test', 'email_verified': true, 'groups': ['email:a@x.test'] ;; none of the groups
          reviewer_groups: [email:a@x.test], claims: {reviewer: upn} ;; 'upn': 'b', 'email': 'a@x.test' ;; none of the groups
          reviewer_groups: [domain:x.test] ;; 'email': 'a@x.test', 'email_verified': true, 'hd': 'x.test' ;; admits a@x.test
          reviewer_groups: [domain:x.test] ;; 'email': 'a@x.test', 'email_verified': true ;; none of the groups
          """)
  void takesTheNameFromOneClaimAndAdmitsByGroup(String settings, String claims, String outcome)
      throws IOException {
    String example =
        "auth: {oidc: {issuer: 'https://id.example', client_id: c, client_secret: s, %s}}";

    assertThat(answer(example.formatted(settings), claims)).contains(outcome);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      quoteCharacter = '`',
      textBlock =
          """
          Google ;; 'email': 'ana@example.com', 'email_verified': true
          Microsoft Entra ID ;; 'upn': 'ana@example.com', 'roles': ['Reviewer'], '_claim_names': {'groups': 'src1'}
          Okta ;; 'email': 'ana@example.com', 'email_verified': true, 'groups': ['Everyone', 'dba']
          Keycloak ;; 'email': 'ana@example.com', 'email_verified': true, 'preferred_username': 'ana', 'groups': ['dba']
          """)
  void eachRecipeInTheManualAdmitsItsReviewer(String provider, String claims) throws IOException {
    String page = Manual.page("identity.md");
    String recipe = Manual.examples(page.substring(page.indexOf("### " + provider))).get(0);

    assertThat(answer(recipe, claims)).isEqualTo("admits ana@example.com");
  }

  private String answer(String settings, String claims) throws IOException {
    Map<String, Object> payload =
        Json.read(
            "{'sub': 's', ".concat(claims).replace('\'', '"') + "}", new TypeReference<>() {});

    try {
      return "admits "
          + Person.admitted(payload, Manual.load(settings, folder).auth().oidc()).name();
    } catch (Refusal refusal) {
      return refusal.getMessage();
    }
  }
}
