package dev.belay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.testing.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupRestoreTest extends ServerTestBase {
  private static final String SECRET_PATH = "/app/acme/endpoint/main/secret";

  @TempDir Path otherDirectory;
  private Path backupFile;

  @BeforeEach
  void initializeBackupFile() {
    backupFile = otherDirectory.resolve("backup.db");
  }

  private CommandResult runBackup() {
    return CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", TestConfig.ADMIN_TOKEN)
        .run("backup", backupFile.toString());
  }

  private CommandResult runRestore(Path file) {
    return CliRunner.of(Map.of(), "--config", configFile.toString())
        .run("restore", file.toString());
  }

  private String callSendingApi(String method, String path, String body) {
    GatewayClient.Response response =
        GatewayClient.sendRequest(
            method,
            client.adminUrl() + "/api/v1" + path,
            body,
            "Authorization",
            "Bearer " + TestConfig.ADMIN_TOKEN);
    assertThat(response.getStatus()).as(response.getText()).isBetween(200, 201);
    return response.getText();
  }

  @Test
  void restoreRecoversEventsAndGeneratedMasterKey() throws IOException {
    String yaml = TestConfig.createYaml(receiver) + "outbound: {allow-networks: [127.0.0.1/32]}\n";
    restartServer(yaml);
    callSendingApi("POST", "/app", "{\"name\":\"Acme\",\"uid\":\"acme\"}");
    callSendingApi(
        "POST", "/app/acme/endpoint", "{\"uid\":\"main\",\"url\":\"" + receiver.getUrl() + "\"}");
    String secret = callSendingApi("GET", SECRET_PATH, "");
    String eventId = client.ingestEvent("evt_1");

    Path keyFile = otherDirectory.resolve("backup.db.master-key");
    assertThat(runBackup().assertSuccess()).contains(keyFile.toString());
    assertThat(keyFile).hasSameTextualContentAs(serverDirectory.resolve("data/master-key"));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(keyFile)))
        .isEqualTo("rw-------");
    server.close();
    Files.move(serverDirectory.resolve("data"), serverDirectory.resolve("lost"));

    assertThat(runRestore(backupFile).assertSuccess())
        .contains("Restored 1 event and the master key");
    restartServer(yaml);
    assertThat(client.ingestEvent("evt_1")).isEqualTo(eventId);
    assertThat(callSendingApi("GET", SECRET_PATH, "")).isEqualTo(secret);
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(serverDirectory.resolve("data/belay.db"))))
        .isEqualTo("rw-------");
  }

  @Test
  void backupsFromBeforeAndAfterRotationOfGeneratedKeyAreRestored() throws IOException {
    String yaml = TestConfig.createYaml(receiver) + "outbound: {allow-networks: [127.0.0.1/32]}\n";
    restartServer(yaml);
    CliRunner cli =
        CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", TestConfig.ADMIN_TOKEN);
    callSendingApi("POST", "/app", "{\"name\":\"Acme\",\"uid\":\"acme\"}");
    callSendingApi(
        "POST", "/app/acme/endpoint", "{\"uid\":\"main\",\"url\":\"" + receiver.getUrl() + "\"}");
    String secret = callSendingApi("GET", SECRET_PATH, "");
    Path keyFile = serverDirectory.resolve("data/master-key");
    String oldKey = Files.readString(keyFile).strip();
    cli.run("backup", otherDirectory + "/before").assertSuccess();
    assertThat(cli.run("rotate-master-key", "--status").assertFailure(1))
        .contains("never been rotated");

    assertThat(cli.run("rotate-master-key").assertSuccess()).contains("re-encrypted 1 value.");

    Polling.waitUntilAsserted(() -> assertThat(keyFile).content().doesNotContain(oldKey));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(keyFile)))
        .isEqualTo("rw-------");
    assertThat(
            cli.run("rotate-master-key", "--status", "--json")
                .assertSuccessAndParseJson()
                .propertyNames())
        .containsExactly(
            "key_id",
            "previous_key_id",
            "started_at",
            "finished_at",
            "total_count",
            "checked_count",
            "reencrypted_count",
            "unreadable_count");
    assertThat(client.get("/audit-log?action=master-key.rotate").getText())
        .contains("admin.token", "finished")
        .doesNotContain(oldKey);
    cli.run("backup", otherDirectory + "/after").assertSuccess();
    for (String name : List.of("before", "after")) {
      server.close();
      Files.move(serverDirectory.resolve("data"), serverDirectory.resolve("lost-" + name));
      runRestore(otherDirectory.resolve(name)).assertSuccess();
      restartServer(yaml);
      assertThat(callSendingApi("GET", SECRET_PATH, "")).isEqualTo(secret);
    }
  }

  @Test
  void restoreDoesNotOverwriteExistingDatabase() {
    runBackup().assertSuccess();
    assertThat(otherDirectory).isDirectoryNotContaining("glob:**.master-key");
    assertThat(runRestore(backupFile).assertFailure(1)).contains("Another Belay is using");
    server.close();
    assertThat(runRestore(backupFile).assertFailure(1)).contains("belay.db already exists");
  }

  @Test
  void restoreReplacesEmptyDatabaseFileAndIgnoresItsWal() throws IOException {
    String eventId = client.ingestEvent("evt_1");
    runBackup().assertSuccess();
    client.ingestEvent("evt_2");
    byte[] wal = Files.readAllBytes(serverDirectory.resolve("data/belay.db-wal"));
    server.close();
    Files.write(serverDirectory.resolve("data/belay.db-wal"), wal);
    Files.write(serverDirectory.resolve("data/belay.db"), new byte[0]);

    runRestore(backupFile).assertSuccess();
    assertThat(serverDirectory.resolve("data"))
        .isDirectoryContaining("glob:**belay.db-wal.replaced-*");
    restartServer(TestConfig.createYaml(receiver));
    assertThat(client.get("/events").assertOkAndParseJson().path("data").findValuesAsString("id"))
        .contains(eventId);
    assertThat(client.get("/events").assertOkAndParseJson().path("data")).hasSize(1);
  }

  @Test
  void invalidBackupIsRejected() throws IOException {
    runBackup().assertSuccess();
    server.close();
    Files.move(serverDirectory.resolve("data"), serverDirectory.resolve("lost"));
    byte[] content = Files.readAllBytes(backupFile);
    for (byte[] invalidContent :
        List.of(new byte[0], "text".getBytes(UTF_8), Arrays.copyOf(content, content.length / 2))) {
      assertThat(runRestore(Files.write(backupFile, invalidContent)).assertFailure(1))
          .contains("is not a usable backup");
    }
    assertThat(runRestore(otherDirectory.resolve("absent.db")).assertFailure(1))
        .contains("there is no file");
    assertThat(serverDirectory.resolve("data")).doesNotExist();
  }
}
