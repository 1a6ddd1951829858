package dev.belay;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.config.ConfigException;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.model.operations.Alert;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.sending.SendingService;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NodeAlertsTest extends AlertingTestBase {
  private static final String MASTER_KEY = Base64.getEncoder().encodeToString(new byte[32]);

  private String databaseLocation;

  @BeforeEach
  void createDatabase() {
    databaseLocation =
        databaseKind == DatabaseKind.SQLITE
            ? tempDirectory.toString()
            : TestPostgres.formatUrl(TestPostgres.createMigratedDatabase());
  }

  @Test
  void reloadFailureOnAnyNodeIsNotifiedOnce() {
    belay = startNode(Map.of());
    DefaultMonitoringService.from(belay.watching()).setReloadError("belay.yaml:3: bad");
    advanceClockUntilAsserted(
        () -> assertThat(listNotifications()).containsExactly("+config-reload-failed"));
    DefaultMonitoringService.from(belay.watching()).setReloadError(null);
    advanceClockUntilAsserted(() ->
        assertThat(listNotifications())
            .containsExactly("+config-reload-failed", "-config-reload-failed"));
    if (databaseKind == DatabaseKind.SQLITE) {
      return;
    }
    try (Belay otherNode = startNode(Map.of())) {
      DefaultMonitoringService.from(otherNode.watching()).setReloadError("belay.yaml:7: worse");
      assertThat(awaitAlert("config-reload-failed").summary())
          .startsWith("On 1 node: ")
          .endsWith("belay.yaml:7: worse");
      advanceClockUntilAsserted(
          () -> assertThat(listNotifications()).hasSize(3).endsWith("+config-reload-failed"));
    }
    advanceClockUntilAsserted(
        () -> assertThat(listNotifications()).hasSize(4).endsWith("-config-reload-failed"));
  }

  @Test
  void wrongMasterKeyRaisesAlertWhileIngestionContinues() {
    belay = startNode(Map.of("master-key", MASTER_KEY));
    createTenantWithEndpoint("acme");
    belay.close();

    belay = startNode(Map.of("master-key", "B" + MASTER_KEY.substring(1)));
    assertThat(awaitAlert("master-key").summary()).contains("master-key");
    sendEvent("a", "paid");
    advanceClockUntilAsserted(
        () -> assertThat(listDeliveries("state", "delivered", "destination", "shop")).hasSize(1));
  }

  @Test
  void tenantMessagesWithoutHttpTransportAreUnservedUntilCapableNodeStarts() {
    Map<String, Object> settings = Map.of("master-key", MASTER_KEY);
    belay =
        Belay.builder()
            .set("database", databaseLocation)
            .set("master-key", MASTER_KEY)
            .loop(clock)
            .start();
    createTenantWithEndpoint("acme");
    belay.sending().publishAndCommit("acme", NewMessage.json("paid", "{}"));

    Alert alert = awaitAlert("unserved-work (tenants)");
    assertThat(alert.summary()).startsWith("1 delivery waits for tenants' endpoints");
    assertThat(belay.watching().getUnservedWorkAlerts())
        .extracting(Alert::formatKey)
        .containsExactly(alert.formatKey());

    belay.close();
    belay = startNode(settings);
    advanceClockUntilAsserted(() ->
        assertThat(listDeliveries("state", "delivered", "destination", "(tenants)")).hasSize(1));
    advanceClockUntilAsserted(() -> assertThat(belay.watching().getUnservedWorkAlerts()).isEmpty());
  }

  @Test
  void reloadToIngressRoleStopsDeliveryToTenants() {
    belay = startNode(Map.of("master-key", MASTER_KEY));
    createTenantWithEndpoint("acme");
    belay.sending().publishAndCommit("acme", NewMessage.json("paid", "{}"));
    advanceClockUntilAsserted(() -> assertThat(listDeliveries("state", "delivered")).hasSize(1));

    belay.getEngine().reconfigure(readConfig(Map.of("role", "ingress", "master-key", MASTER_KEY)));
    belay.sending().publishAndCommit("acme", NewMessage.json("paid", "{}"));
    sendEvent("a", "paid");
    awaitAlert("unserved-work (tenants)");
    awaitAlert("unserved-work shop");
    assertThat(listDeliveries("state", "delivered")).hasSize(1);

    belay.getEngine().reconfigure(readConfig(Map.of("master-key", MASTER_KEY)));
    advanceClockUntilAsserted(() ->
        assertThat(listDeliveries("state", "delivered", "destination", "(tenants)")).hasSize(2));

    assertThatThrownBy(() -> belay.getEngine().reconfigure(readConfig(Map.of())))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("master-key is not set");
  }

  @Test
  void exhaustedMessagesOfAllTenantsFireOneAlert() {
    shopResponder = _ -> createAttemptResult(500);
    belay = startNode(Map.of("master-key", MASTER_KEY, "outbound", Map.of("retry", List.of())));
    for (String name : List.of("acme", "globex")) {
      createTenantWithEndpoint(name);
      belay.sending().publishAndCommit(name, NewMessage.json("paid", "{}"));
    }

    advanceClockUntilAsserted(
        () -> assertThat(awaitAlert("messages-exhausted").summary()).contains("2 deliveries"));
    advanceClockUntilAsserted(
        () -> assertThat(listNotifications()).containsExactly("+messages-exhausted"));
    assertThat(listFiringAlertKeys()).containsExactly("messages-exhausted");
  }

  @Test
  void messagesMissedByDisabledEndpointAreNotCountedAsExhausted() {
    shopResponder = _ -> createAttemptResult(500);
    belay = startNode(Map.of("master-key", MASTER_KEY, "outbound", Map.of("retry", List.of())));
    SendingService sending = belay.sending();
    sending
        .getEndpointService(
            sending.getTenantService().getOrCreateTenant(TenantSettings.of("disabled")))
        .createEndpoint(EndpointSettings.of("https://hooks.example.com/").withDisabled(true));
    sending.publishAndCommit("disabled", NewMessage.json("paid", "{}"));
    sending.publishAndCommit("disabled", NewMessage.json("paid", "{}").orderingKey("order"));
    createTenantWithEndpoint("acme");

    sending.publishAndCommit("acme", NewMessage.json("paid", "{}"));

    assertThat(awaitAlert("messages-exhausted").summary()).contains("retrying 1 delivery ");
  }

  @Test
  void reloadKeepsRestartOnlySettings() {
    belay = startNode(Map.of("listen", "127.0.0.1:9001"));
    belay
        .getEngine()
        .reconfigure(readConfig(Map.of("database", tempDirectory.resolve("absent").toString())));
    DefaultMonitoringService.from(belay.watching())
        .setReloadError("marks an evaluation after the reload");

    awaitAlert("config-reload-failed");
    assertThat(listFiringAlertKeys()).containsExactly("config-reload-failed");
    EngineConfig startupConfig = readConfig(Map.of("database", "startup"));
    EngineConfig appliedConfig =
        readConfig(Map.of("database", "changed", "retention", "2d"))
            .withStartupSettings(startupConfig);
    assertThat(appliedConfig.database()).isEqualTo(startupConfig.database());
    assertThat(appliedConfig.retention()).isEqualTo(ofDays(2));
  }

  private Belay startNode(Map<String, ?> settings) {
    var node =
        new Belay(
            Engine.open(
                EngineMode.Embedded.DEFAULT,
                readConfig(settings),
                TransportRegistry.of(fakeTransport),
                clock));
    node.start();
    return node;
  }

  private EngineConfig readConfig(Map<String, ?> overrides) {
    var target = Map.of("url", "http://127.0.0.1:1/unused");
    var settings = new HashMap<String, Object>();
    settings.put("database", databaseLocation);
    settings.put("sources", Map.of("in", Map.of("provider", "none", "to", "shop")));
    settings.put("destinations", Map.of("shop", target));
    settings.put(
        "alerts",
        Map.of(
            "channels",
            Map.of("ops", target),
            "rules",
            Map.of("low-disk", Map.of("below", "1KB"))));
    settings.putAll(overrides);
    return ConfigReader.read(ConfigNode.of(settings));
  }

  private void createTenantWithEndpoint(String name) {
    Tenant tenant = belay.sending().getTenantService().getOrCreateTenant(TenantSettings.of(name));
    belay
        .sending()
        .getEndpointService(tenant)
        .createEndpoint(EndpointSettings.of("https://hooks.example.com/"));
  }
}
