package dev.countersign.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseUrlTest {
  private static final String URL = "postgresql://ana:secret@db:5432/shop?";

  @ParameterizedTest
  @CsvSource({
    "sslmode=require&channel_binding=require, channelBinding, require",
    "channelBinding=require, channelBinding, require",
    "sslrootcert=system, sslfactory, org.postgresql.ssl.DefaultJavaSSLFactory",
    "sslrootcert=system, sslmode, verify-full",
    "sslrootcert=system, sslrootcert,",
    "sslmode=require&sslrootcert=/ca.pem, sslmode, verify-ca",
    "sslmode=verify-full&sslrootcert=/ca.pem, sslmode, verify-full",
    "ssl, sslmode, verify-full",
    "ssl=false, sslmode,",
    "connect_timeout=30, connectTimeout, 30",
    "connect_timeout=30, loginTimeout, 30",
    "application_name=a%20b, ApplicationName, a b",
    "target_session_attrs=read-write, targetServerType, primary",
    "keepalives=0, tcpKeepAlive, false",
    "require_auth=scram-sha-256, requireAuth, scram-sha-256",
    "options=endpoint%3Dep-1, options, endpoint=ep-1"
  })
  void anOptionReachesTheDriver(String options, String property, String value) {
    DatabaseUrl url = DatabaseUrl.parse(URL + options);
    assertThat(url.properties().getProperty(property)).isEqualTo(value);
    assertThat(DatabaseUrl.parse(url.toString()).parameters()).isEqualTo(url.parameters());
  }

  @ParameterizedTest
  @CsvSource({
    "sslcrl=/revoked.pem, sslcrl",
    "sslMode=require, sslMode",
    "pgbouncer=true, pgbouncer",
    "host=other, host",
    "service=other, service",
    "currentSchema=app, currentSchema",
    "channel_binding=required, channel_binding",
    "tcpKeepAlive=yes, tcpKeepAlive",
    "sslrootcert=system&sslmode=require, sslrootcert=system",
    "sslrootcert=/ca.pem&sslmode=prefer, sslrootcert"
  })
  void anOptionThatWouldBeIgnoredIsRefusedByName(String options, String name) {
    assertThatThrownBy(() -> DatabaseUrl.parse(URL + options))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("option " + name + " ")
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql:///shop",
        "postgresql://ana@/shop?host=/var/run/postgresql",
        "postgresql://ana@%2Fvar%2Frun%2Fpostgresql/shop",
        "postgresql://:5433/shop",
        "postgresql://localhost/shop?host=/cloudsql/project:region:db"
      })
  void aUnixSocketIsRefusedByName(String url) {
    assertThatThrownBy(() -> DatabaseUrl.parse(url)).hasMessageContaining("Unix socket");
  }

  @Test
  void anIpv6AddressKeepsItsBrackets() {
    assertThat(DatabaseUrl.parse("postgresql://[::1]:5433/shop").jdbc())
        .isEqualTo("jdbc:postgresql://[::1]:5433/shop");
  }
}
