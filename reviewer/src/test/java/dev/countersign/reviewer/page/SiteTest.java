package dev.countersign.reviewer.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.platform.settings.HttpSettings;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SiteTest {
  @Test
  void behindAnHttpsProxyTheCookieIsSecureAndLinksKeepItsPath() {
    Site site =
        new Site(
            new HttpSettings("127.0.0.1", 8420, URI.create("https://tools.test/review/")),
            null,
            null,
            null,
            Clock.systemUTC());
    assertThat(site.setCookie("name", "value", Duration.ofHours(1)))
        .startsWith("__Host-name=value; Path=/;")
        .endsWith("; Secure");
    assertThat(site.redirect("/sign-in").build().getHeaderString("Location"))
        .isEqualTo("/review/sign-in");
    Object page =
        site.page(
                "problem",
                new Site.ProblemPage(site.frame(), Problem.of(Reason.NOT_FOUND, "Gone.", "")))
            .build()
            .getEntity();
    assertThat(page.toString())
        .contains("href=\"/review/assets/page.css")
        .doesNotContainPattern("(href|src|action)=\"(?!/review/|#)");
  }
}
