package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.harness.TestConfig;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.DatabaseMigrator;
import dev.belay.model.sending.TenantSettings;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CopyAndMigrateTest {
  private static final Path FORMAT_5_DATABASE =
      Path.of("src/test/resources/dev/belay/endtoend/format-5/belay.db.gz");

  private final DatabaseLocation.Postgres target = TestPostgres.createDatabase();
  @TempDir Path directory;
  private Path databaseFile;

  @BeforeEach
  void createFormat5Database() throws IOException {
    databaseFile = Files.createDirectory(directory.resolve("data")).resolve("belay.db");
    try (var content = new GZIPInputStream(Files.newInputStream(FORMAT_5_DATABASE))) {
      Files.copy(content, databaseFile);
    }
  }

  private CliRunner createCli(String yaml) {
    return CliRunner.of(Map.of(), "--config", TestConfig.writeConfig(directory, yaml).toString());
  }

  private long queryNumberFromSource(String query) throws SQLException {
    return queryNumber(DriverManager.getConnection("jdbc:sqlite:" + databaseFile), query);
  }

  private long queryNumberFromTarget(String query) throws SQLException {
    return queryNumber(TestPostgres.createDataSource(target).getConnection(), query);
  }

  private static long queryNumber(Connection connection, String query) throws SQLException {
    try (connection;
        Statement statement = connection.createStatement();
        var result = statement.executeQuery(query)) {
      result.next();
      return result.getLong(1);
    }
  }

  @Test
  void copyPreservesSourceFormatAndMarksSourceAsMoved() throws SQLException {
    createCli("database-schema: billing")
        .run("copy", TestPostgres.formatUrl(target))
        .assertSuccess();

    assertThat(queryNumberFromTarget("SELECT count(*) FROM billing.events"))
        .isPositive()
        .isEqualTo(queryNumberFromSource("SELECT count(*) FROM events"));
    assertThatThrownBy(
            () -> Belay.builder().set("database", directory.resolve("data").toString()).build())
        .hasMessageContaining("was copied to " + target + " (schema billing)");
    assertThat(queryNumberFromSource("SELECT max(version) FROM migrations")).isEqualTo(5);
  }

  @Test
  void failedCopyLeavesSourceUsable() throws SQLException {
    try (Belay existingBelay =
        Belay.builder().set("database", TestPostgres.formatUrl(target)).build()) {
      existingBelay.sending().getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    }
    CliRunner cli = createCli("database: ./data");

    assertThat(cli.run("copy", TestPostgres.formatUrl(target)).assertFailure(1))
        .contains("already has rows");
    assertThat(cli.run("copy", TestPostgres.formatUrl(target) + "?sslmod=require").assertFailure(2))
        .contains("sslmod");

    assertThat(queryNumberFromSource("SELECT max(version) FROM migrations")).isEqualTo(5);
    Belay.builder()
        .set("database", directory.resolve("data").toString())
        .set("master-key", "b25seS1mb3ItdGVzdHMtbWFzdGVyLWtleS0wMTIzNDU=")
        .build()
        .close();
  }

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void migratePrintsOrAppliesPendingMigrations(DatabaseKind databaseKind) {
    CliRunner cli =
        createCli(
            databaseKind == DatabaseKind.SQLITE
                ? "database: ./data"
                : "database-schema: billing\ndatabase: " + TestPostgres.formatUrl(target));
    int format = DatabaseMigrator.getLatestFormat();

    assertThat(cli.run("migrate", "--sql").assertSuccess())
        .startsWith("BEGIN")
        .contains("migrations (version) VALUES (" + format + ");")
        .doesNotContain("belay.")
        .endsWith("COMMIT;\n");
    assertThat(cli.run("migrate").assertSuccess())
        .startsWith("Migrated")
        .contains("format " + format);
    assertThat(cli.run("migrate").assertSuccess()).contains("Nothing needs migrating");
    assertThat(cli.run("migrate", "--sql").assertSuccess()).startsWith("-- ").hasLineCount(1);
  }
}
