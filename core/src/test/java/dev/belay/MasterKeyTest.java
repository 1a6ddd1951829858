package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belay.model.OperationException;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.MessageStatus;
import dev.belay.testing.DatabaseKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A missing or wrong master key stops only the operations that need it. */
class MasterKeyTest extends TenantEndpointTestBase {
  @Test
  void wrongKeyDelaysOnlyTenantDeliveries() {
    startWithEndpoint(Map.of());
    restartWithMasterKey(
        Base64.getEncoder().encodeToString("another-key-for-tests-0123456789".getBytes(UTF_8)),
        Map.of());
    String id = publishMessage("waits", null);
    sendEvent("inbound", "t");

    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(1));
    assertThat(sending.getMasterKeyError().orElseThrow()).startsWith("master-key is not the key");
    assertThatThrownBy(() -> endpoints.createEndpoint(EndpointSettings.of(ENDPOINT_URL)))
        .isInstanceOf(OperationException.class)
        .hasMessageContaining("master-key is missing or wrong");
    assertThat(getDelivery(id).status()).isEqualTo(MessageStatus.PENDING);

    restartWithMasterKey(MASTER_KEY, Map.of());
    awaitStatus(id, MessageStatus.SUCCESS);
    assertThat(sending.getMasterKeyError()).isEmpty();
  }

  @Test
  void missingKeyFileIsNotRegeneratedAndCanBeRestoredWithoutRestart() throws IOException {
    restartWithMasterKey(null, Map.of());
    assumeTrue(databaseKind == DatabaseKind.SQLITE, "Only a data directory has a key file.");
    endpoints.createEndpoint(EndpointSettings.of(ENDPOINT_URL).withUid("main"));
    Path keyFile = tempDirectory.resolve("master-key");
    Path savedKey = Files.move(keyFile, tempDirectory.resolve("saved-key"));
    restartWithMasterKey(null, Map.of());
    String id = publishMessage("waits", null);

    assertThatThrownBy(() -> endpoints.createEndpoint(EndpointSettings.of(ENDPOINT_URL)))
        .hasMessageContaining("master-key");
    assertThat(sending.getMasterKeyError().orElseThrow()).contains(keyFile.toString(), "missing");
    assertThat(keyFile).doesNotExist();

    Files.move(savedKey, keyFile);
    clock.advance(ofMinutes(1));
    awaitStatus(id, MessageStatus.SUCCESS);
    assertThat(sending.getMasterKeyError()).isEmpty();
  }
}
