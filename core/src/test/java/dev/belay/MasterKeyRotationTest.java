package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belay.config.ConfigException;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.store.masterkey.EncryptedColumn;
import dev.belay.internal.tenant.FormSubmissionStore;
import dev.belay.model.OperationException;
import dev.belay.model.operations.MasterKeyRotation;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.testing.DatabaseKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MasterKeyRotationTest extends EmbeddedBelayTestBase {
  private static final String OLD_KEY = EncryptionKey.generateKey().reveal();
  private static final String NEW_KEY = EncryptionKey.generateKey().reveal();
  private static final String OTHER_KEY = EncryptionKey.generateKey().reveal();

  /** The binary columns that the master key does not encrypt. */
  private static final List<String> UNENCRYPTED_COLUMNS =
      List.of(
          "attempts.reply",
          "broadcasts.payload",
          "log_digest_key.secret",
          "missing_events.body",
          "payloads.body",
          "payloads.sha256");

  private final EncryptedSecrets secrets = new EncryptedSecrets();

  /** Fires no timer, so a background task runs only its first step, as before a crash. */
  private final EventLoopScheduler loopWithoutTimers =
      new EventLoopScheduler() {
        @Override
        public TimerHandle schedule(long delayMillis, Runnable task) {
          return () -> {};
        }

        @Override
        public void execute(Runnable task) {
          clock.execute(task);
        }

        @Override
        public Instant instant() {
          return clock.instant();
        }
      };

  @Test
  void rotationCoversEveryEncryptedColumn() throws SQLException {
    restartWithKeys(OLD_KEY);
    assumeTrue(databaseKind != DatabaseKind.SQLITE, "SQLite also stores UUIDs as blobs.");
    secrets.storeOneOfEach(belay, "first");
    List<String> tables =
        Stream.of(EncryptedColumn.values()).map(EncryptedColumn::getExternalName).toList();

    assertThat(
            queryStrings(
                "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'belay' AND (data_type = 'bytea' OR column_name LIKE '%sealed%')"))
        .as("Add a new column to EncryptedColumn, or else to UNENCRYPTED_COLUMNS")
        .filteredOn(column -> !UNENCRYPTED_COLUMNS.contains(column))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(tables.stream(), Stream.of("master_key_proof"))
                .map(table -> table + ".sealed")
                .toList());
    for (String table : tables) {
      assertThat(queryStrings("SELECT count(sealed) FROM " + table))
          .as("EncryptedSecrets must store a value in " + table)
          .containsExactly("1");
    }
  }

  @Test
  void rotationResumesAfterCrashAndNeedsBothKeysUntilThen() throws SQLException {
    restartWithKeys(OLD_KEY);
    secrets.storeOneOfEach(belay, "first");
    for (int index = 0; index < 110; index++) {
      secrets.storeEndpoint(belay, "endpoint-" + index);
    }
    String etag = EncryptedSecrets.findSource(belay, "first").etag();
    getFormSubmissions().reserve("form");
    getFormSubmissions().saveResult("form", "result".getBytes(UTF_8));

    crashAfterFirstBatch(NEW_KEY, OLD_KEY);
    assertThat(getRotation())
        .returns(115L, MasterKeyRotation::totalCount)
        .returns(100L, MasterKeyRotation::reencryptedCount)
        .returns(null, MasterKeyRotation::finishedAt);
    secrets.assertReadable(belay);
    secrets.storeOneOfEach(belay, "during");

    restartWithKeys(NEW_KEY);
    assertKeyError("master-key lacks the old key of a rotation that has not finished.");
    restartWithKeys(OTHER_KEY, OLD_KEY);
    assertKeyError("master-key lacks the new key of a rotation that has not finished.");

    restartWithKeys(NEW_KEY, OLD_KEY);
    assertThat(waitForRotation())
        .returns(114L, MasterKeyRotation::reencryptedCount)
        .returns(0L, MasterKeyRotation::unreadableCount);

    restartWithKeys(OLD_KEY);
    assertKeyError("master-key is not the key");
    restartWithKeys(NEW_KEY);
    secrets.assertReadable(belay);
    assertThat(EncryptedSecrets.findSource(belay, "first").etag()).isEqualTo(etag);
    assertThat(getFormSubmissions().findResult("form").orElseThrow())
        .asString()
        .isEqualTo("result");
    assertThat(
            queryStrings(
                "SELECT actor || ' ' || detail FROM audit_log WHERE action = 'master-key.rotate' ORDER BY id"))
        .containsExactly(
            "application started: previous_key_id=" + getRotation().previousKeyId(),
            "system finished: reencrypted_count=114 unreadable_count=0");
  }

  @Test
  void unfinishedRotationCanBeReversed() {
    restartWithKeys(OLD_KEY);
    secrets.storeOneOfEach(belay, "first");
    crashAfterFirstBatch(NEW_KEY, OLD_KEY);
    secrets.storeOneOfEach(belay, "during");

    belay = createBuilder(OLD_KEY, NEW_KEY).build();
    belay.rotateMasterKey();
    belay.start();
    waitForRotation();

    restartWithKeys(OLD_KEY);
    secrets.assertReadable(belay);
  }

  @Test
  void reloadAddsAndRemovesKeysButRejectsRemovingOneTooEarly() {
    restartWithKeys(OLD_KEY);
    secrets.storeOneOfEach(belay, "first");
    assertThatThrownBy(belay::rotateMasterKey).hasMessageContaining("only one key");

    reloadWithKeys(NEW_KEY, OLD_KEY);
    assertThatThrownBy(() -> reloadWithKeys(NEW_KEY))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("[NEW, OLD]")
        .hasMessageNotContaining(NEW_KEY);
    secrets.assertReadable(belay);

    // On PostgreSQL, the node's own heartbeat announces the new key first.
    waitUntilAsserted(() -> assertThat(tryRotate()).isTrue());
    waitForRotation();
    reloadWithKeys(NEW_KEY);
    secrets.storeOneOfEach(belay, "after");

    restartWithKeys(NEW_KEY);
    secrets.assertReadable(belay);
  }

  @Test
  void concurrentEditsAreNeitherLostNorLeftUnderOldKey() {
    restartWithKeys(NEW_KEY, OLD_KEY);
    secrets.storeOneOfEach(belay, "first");
    var endpoints = EncryptedSecrets.getEndpoints(belay);
    var rotation =
        CompletableFuture.runAsync(
            () -> {
              belay.rotateMasterKey();
              waitForRotation();
            },
            Thread::startVirtualThread);

    for (int round = 0; round < 200 && !rotation.isDone(); round++) {
      var headers = Map.of("X-Round", "round-" + round);
      endpoints.updateHeaders("first", _ -> headers);
      secrets.storeOneOfEach(belay, "round-" + round);
      assertThat(endpoints.hasExactHeaders("first", headers)).isTrue();
    }
    rotation.join();
    endpoints.updateHeaders("first", _ -> Map.of("X-Name", "first"));

    restartWithKeys(NEW_KEY);
    secrets.assertReadable(belay);
  }

  @Test
  void damagedValueIsCountedAndDoesNotStopRotation() throws SQLException {
    restartWithKeys(NEW_KEY, OLD_KEY);
    secrets.storeOneOfEach(belay, "intact");
    new EncryptedSecrets().storeEndpoint(belay, "damaged");
    try (Connection connection = openConnection();
        var statement = connection.createStatement()) {
      statement.execute("UPDATE endpoints SET sealed = substr(sealed, 1, 5) WHERE uid = 'damaged'");
    }

    belay.rotateMasterKey();

    assertThat(waitForRotation())
        .returns(4L, MasterKeyRotation::reencryptedCount)
        .returns(1L, MasterKeyRotation::unreadableCount);
    restartWithKeys(NEW_KEY);
    secrets.assertReadable(belay);
  }

  @Test
  void generatedKeyFileIsRotatedAcrossCrash() throws IOException {
    restartWithKeys();
    assumeTrue(databaseKind == DatabaseKind.SQLITE, "Only a data directory has a key file.");
    secrets.storeOneOfEach(belay, "first");
    Path keyFile = tempDirectory.resolve("master-key");
    String oldKey = Files.readString(keyFile).strip();

    crashAfterFirstBatch();
    assertThat(belay.rotateMasterKey()).isEqualTo(getRotation());
    String bothKeys = Files.readString(keyFile).strip();
    assertThat(bothKeys).endsWith("," + oldKey);
    String newKey = bothKeys.substring(0, bothKeys.indexOf(','));

    restartWithKeys();
    assertThat(waitForRotation().reencryptedCount()).isEqualTo(4);
    waitUntilAsserted(() -> assertThat(keyFile).hasContent(newKey));

    restartWithKeys(newKey);
    secrets.assertReadable(belay);
  }

  private BelayBuilder createBuilder(String... keys) {
    BelayBuilder builder = stopBelayAndCreateBuilder();
    return keys.length == 0 ? builder : builder.set("master-key", List.of(keys));
  }

  private void restartWithKeys(String... keys) {
    belay = createBuilder(keys).start();
  }

  private void reloadWithKeys(String... keys) {
    belay
        .getEngine()
        .reconfigure(
            ConfigReader.read(
                ConfigNode.of(Map.of("database", database, "master-key", List.of(keys)))));
  }

  /** Leaves Belay running with a rotation that has committed one batch, and commits no other. */
  private void crashAfterFirstBatch(String... keys) {
    belay = createBuilder(keys).loop(loopWithoutTimers).build();
    belay.rotateMasterKey();
    belay.start();
    waitUntilAsserted(() -> assertThat(getRotation().checkedCount()).isPositive());
  }

  private boolean tryRotate() {
    try {
      belay.rotateMasterKey();
      return true;
    } catch (OperationException _) {
      return false;
    }
  }

  private MasterKeyRotation getRotation() {
    return belay.findMasterKeyRotation().orElseThrow();
  }

  private MasterKeyRotation waitForRotation() {
    clock.advance(ofSeconds(1));
    waitUntilAsserted(() -> assertThat(getRotation().finishedAt()).isNotNull());
    return getRotation();
  }

  private void assertKeyError(String expectedStart) {
    assertThat(belay.sending().getMasterKeyError().orElseThrow()).startsWith(expectedStart);
    assertThatThrownBy(belay::rotateMasterKey).hasMessageStartingWith(expectedStart);
    assertThatThrownBy(() -> secrets.storeEndpoint(belay, "rejected"))
        .hasMessageContaining("master-key is missing or wrong");
  }

  private FormSubmissionStore getFormSubmissions() {
    return belay
        .getEngine()
        .getSending()
        .createFormSubmissionStore("session", clock.instant().plus(ofMinutes(10)));
  }

  private List<String> queryStrings(String query) throws SQLException {
    try (Connection connection = openConnection();
        var statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      var values = new ArrayList<String>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }
}
