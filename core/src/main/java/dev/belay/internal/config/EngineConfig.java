package dev.belay.internal.config;

import dev.belay.internal.alerting.AlertSettings;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.spi.Destination;
import dev.belay.spi.ProxyServer;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The validated settings of {@code belay.yaml} that apply to every kind of process, with defaults
 * applied.
 *
 * @param masterKeys the newest first, each 32 bytes in base64; empty if none is configured
 * @param retention how long finished events are retained
 * @param auditRetention how long entries of the audit log are retained
 * @param dedupeWindow how long an event's deduplication key is retained
 * @param trustedProxies the CIDR ranges of the proxies that are trusted to set {@code
 *     X-Forwarded-For}
 * @param proxy the default proxy of outbound calls, or null to connect directly
 */
public record EngineConfig(
    DatabaseLocation database,
    NodeRole role,
    List<Secret> masterKeys,
    Duration retention,
    Duration auditRetention,
    Duration dedupeWindow,
    List<String> trustedProxies,
    @Nullable ProxyServer proxy,
    Map<String, SourceDefinition> sources,
    Map<String, Destination> destinations,
    OutboundConfig outbound,
    MonitoringConfig monitoring) {

  /** Applies {@code proxy} to each destination, alert channel and heartbeat that inherits it. */
  public EngineConfig {
    var proxiedDestinations = new LinkedHashMap<>(destinations);
    proxiedDestinations.replaceAll(
        (_, destination) -> destination.withTarget(destination.target().withDefaultProxy(proxy)));
    destinations = Collections.unmodifiableMap(proxiedDestinations);
    monitoring =
        new MonitoringConfig(monitoring.enabled(), monitoring.alerts().withDefaultProxy(proxy));
  }

  /**
   * Returns a copy in which the settings that need a restart have their values from {@code
   * startup}.
   */
  public EngineConfig withStartupSettings(EngineConfig startup) {
    // If the database type (SQLite or PostgreSQL) changed too, the new role may be invalid for the
    // open database, so keep the startup role.
    boolean sameDatabaseType = database.getClass() == startup.database.getClass();
    return new EngineConfig(
        startup.database,
        sameDatabaseType ? role : startup.role,
        // The keys for another database take effect together with that database.
        database.equals(startup.database) ? masterKeys : startup.masterKeys,
        retention,
        auditRetention,
        dedupeWindow,
        trustedProxies,
        proxy,
        sources,
        destinations,
        outbound,
        new MonitoringConfig(startup.monitoring.enabled(), monitoring.alerts()));
  }

  /** Returns a copy with other sources and destinations, and their {@code outcome-within}. */
  public EngineConfig withDefinitions(
      Map<String, SourceDefinition> newSources,
      Map<String, Destination> newDestinations,
      Map<String, Duration> outcomeTimeouts) {
    AlertSettings alerts = monitoring.alerts();
    return new EngineConfig(
        database,
        role,
        masterKeys,
        retention,
        auditRetention,
        dedupeWindow,
        trustedProxies,
        proxy,
        newSources,
        newDestinations,
        outbound,
        new MonitoringConfig(
            monitoring.enabled(),
            new AlertSettings(
                alerts.rules(), alerts.channels(), alerts.heartbeat(), outcomeTimeouts)));
  }

  /** Returns the destinations and the alert channels, by queue name. */
  public Map<String, Destination> getDestinationsWithAlertChannels() {
    var destinationsByQueue = new LinkedHashMap<>(destinations);
    destinationsByQueue.putAll(monitoring.getChannelDestinations());
    return destinationsByQueue;
  }
}
