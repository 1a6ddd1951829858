package dev.belay.internal.store.postgres;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.config.ConfigException;
import dev.belay.internal.config.PostgresUrl;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.testing.TestPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresOptionsTest {
  private static DatabaseLocation.Postgres parseLocation(String address, String query) {
    return PostgresUrl.parse("postgres://postgres@" + address + "?" + query).orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({
    "channel_binding=require, channelBinding, require",
    "target_session_attrs=read-write, targetServerType, primary",
    "connect_timeout=3, connectTimeout, 3",
    "application_name=shop&fallback_application_name=other, ApplicationName, shop",
    "keepalives=0, tcpKeepAlive, false",
    "gssencmode=require, gssEncMode, require",
    "require_auth=scram-sha-256, requireAuth, scram-sha-256",
    "sslrootcert=system, sslmode, verify-full",
    "sslmode=verify-full&sslrootcert=system, sslfactory, org.postgresql.ssl.DefaultJavaSSLFactory",
    "sslmode=require&sslrootcert=ca.pem, sslmode, verify-ca",
    "prepareThreshold=0, prepareThreshold, 0",
    "ssl, ssl, ''"
  })
  void optionIsTranslatedForDriver(String query, String name, String value) {
    assertThat(parseLocation("db/belay", query).options()).containsEntry(name, new Secret(value));
  }

  @ParameterizedTest
  @CsvSource({
    "sslmod=require, \"sslmod\"",
    "sslcrl=revoked.pem, \"sslcrl\"",
    "host=other, \"host\"",
    "target_session_attrs=standby, target_session_attrs",
    "sslmode=require&sslrootcert=system, sslmode=verify-full",
    "channel_binding=require&channelBinding=disable, under two names",
    "password=first&hunter2=x, %26"
  })
  void unsupportedOptionIsConfigurationError(String query, String expectedMessage) {
    assertThatThrownBy(
            () -> Belay.builder().set("database", "postgres://127.0.0.1:1/belay?" + query).build())
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(expectedMessage)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void serverWithoutChannelBindingIsRejectedWhenItIsRequired() {
    DatabaseLocation.Postgres location =
        parseLocation(TestPostgres.createDatabase().address(), "channel_binding=require");
    assertThatThrownBy(() -> PostgresDatabase.open(location))
        .hasMessageContaining("Cannot connect")
        .message()
        .containsIgnoringCase("channel binding");
  }

  /**
   * The driver treats a read-only server as a standby, so two servers can swap roles without
   * replication.
   */
  @Test
  void multiHostUrlConnectsToCurrentPrimary() throws Exception {
    try (var firstServer = startServer();
        var secondServer = startServer()) {
      DatabaseLocation.Postgres location =
          parseLocation(
              "127.0.0.1:%d,127.0.0.1:%d/postgres"
                  .formatted(firstServer.getPort(), secondServer.getPort()),
              "");
      PostgresDatabase.open(location).close();
      setReadOnly(firstServer, true);
      SqlCallback<Long> selectPort = sql -> sql.queryLong("SELECT inet_server_port()");
      try (var database = PostgresDatabase.open(location)) {
        assertThat(database.write(selectPort)).isEqualTo(secondServer.getPort());

        setReadOnly(firstServer, false);
        setReadOnly(secondServer, true);
        waitUntilAsserted(
            () -> assertThat(tryWrite(database, selectPort)).isEqualTo(firstServer.getPort()));
      }
    }
  }

  private static long tryWrite(Database database, SqlCallback<Long> callback) {
    try {
      return database.write(callback);
    } catch (SQLException _) {
      return -1;
    }
  }

  private static EmbeddedPostgres startServer() throws IOException {
    return EmbeddedPostgres.builder()
        .setServerConfig("listen_addresses", "127.0.0.1")
        .setServerConfig("unix_socket_directories", "")
        .setLocaleConfig("encoding", "UTF8")
        .setPGStartupWait(Duration.ofSeconds(60))
        .start();
  }

  /** Also terminates the server's connections, as a switchover does. */
  private static void setReadOnly(EmbeddedPostgres server, boolean readOnly) throws SQLException {
    try (Connection connection = server.getTemplateDatabase().getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("ALTER DATABASE postgres SET default_transaction_read_only = " + readOnly);
      statement.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'postgres'");
    }
  }
}
