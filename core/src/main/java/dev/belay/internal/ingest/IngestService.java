package dev.belay.internal.ingest;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.belay.internal.event.EventRouter;
import dev.belay.internal.event.EventSink;
import dev.belay.internal.event.Resigner;
import dev.belay.internal.event.Route;
import dev.belay.internal.ingest.event.RouteTable;
import dev.belay.internal.ingest.source.IpRangeSet;
import dev.belay.internal.ingest.source.RejectionResponder;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.memory.MemoryReservation;
import dev.belay.internal.provider.signature.RejectionReason;
import dev.belay.internal.tracing.ApplicationTracing;
import dev.belay.model.Answer;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.spi.Destination;
import dev.belay.spi.ProxyServer;
import dev.belay.spi.SourceFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Verifies, identifies and routes incoming webhook requests, and responds once their events are
 * committed.
 */
public final class IngestService implements MemoryBoundedIngress, EventRouter, Resigner {
  private final EventSink eventSink;
  private final InstantSource clock;
  private final MemoryBudget memoryBudget;
  private final SourceRegistry sources;
  private final ApplicationTracing tracing = new ApplicationTracing();
  private volatile Function<String, Optional<String>> loadErrorLookup = _ -> Optional.empty();
  private volatile boolean ingressEnabled = true;
  private volatile @Nullable ProxyServer proxy;

  /**
   * {@code workerExecutor} runs the work that is too slow for an event loop, one task per source at
   * a time.
   */
  public IngestService(EventSink eventSink, InstantSource clock, Executor workerExecutor) {
    this(eventSink, clock, workerExecutor, MemoryBudget.forMaxHeapSize());
  }

  IngestService(
      EventSink eventSink,
      InstantSource clock,
      Executor workerExecutor,
      MemoryBudget memoryBudget) {
    this.memoryBudget = memoryBudget;
    this.eventSink = eventSink;
    this.clock = clock;
    sources =
        new SourceRegistry(
            createSharedSettings(Map.of(), Duration.ZERO, List.of()),
            () -> new SourceResources(workerExecutor, clock, () -> proxy));
  }

  /**
   * Replaces the configuration. An in-flight request completes with the configuration that it
   * started with.
   */
  public synchronized void configure(
      Map<String, SourceDefinition> newSources,
      Map<String, Destination> destinations,
      Duration dedupeWindow,
      List<String> trustedProxies) {
    configure(
        newSources.values(),
        sources.getNames().stream().filter(name -> !newSources.containsKey(name)).toList(),
        destinations,
        dedupeWindow,
        trustedProxies);
  }

  /** Changes the given sources, and replaces the settings that all sources share. */
  public synchronized void configure(
      Collection<SourceDefinition> updatedSources,
      Collection<String> removedSourceNames,
      Map<String, Destination> destinations,
      Duration dedupeWindow,
      List<String> trustedProxies) {
    sources.update(
        createSharedSettings(destinations, dedupeWindow, trustedProxies),
        updatedSources,
        removedSourceNames);
  }

  /** Changes only the given sources. */
  public synchronized void configureSources(
      Collection<SourceDefinition> updatedSources, Collection<String> removedSourceNames) {
    sources.update(sources.getSettings(), updatedSources, removedSourceNames);
  }

  /**
   * Sets the function that returns why a managed source is not in force on this node. Its requests
   * get 503 instead of 404, so that the provider retries them.
   */
  public void setLoadErrorLookup(Function<String, Optional<String>> loadErrorLookup) {
    this.loadErrorLookup = loadErrorLookup;
  }

  private SourceRegistry.SharedSettings createSharedSettings(
      Map<String, Destination> destinations, Duration dedupeWindow, List<String> trustedProxies) {
    var proxyRanges = new IpRangeSet(trustedProxies.stream().map(IpRangeSet::parseRange).toList());
    return new SourceRegistry.SharedSettings(
        destinations, dedupeWindow, new RejectionResponder(eventSink, clock, proxyRanges));
  }

  /**
   * Sets whether requests are accepted. A delivery-only node disables ingress, but still needs the
   * sources to re-sign their events.
   */
  public void setIngressEnabled(boolean ingressEnabled) {
    this.ingressEnabled = ingressEnabled;
  }

  /** Sets the proxy for certificate and key downloads, and for subscription confirmations. */
  public void setProxy(@Nullable ProxyServer proxy) {
    this.proxy = proxy;
  }

  /** Returns the engine's clock, which on PostgreSQL follows the database's. */
  public InstantSource getClock() {
    return clock;
  }

  public ApplicationTracing getTracing() {
    return tracing;
  }

  /** Returns the routes to {@code destinationNames} for an event that the application publishes. */
  public List<Route> computeRoutes(Event event, List<String> destinationNames) {
    return new RouteTable(destinationNames, null, sources.getSettings().destinations())
        .computeRoutes(event);
  }

  /** Returns the entry for a source's recovered events, also on a node without ingress. */
  public Optional<RecoveryIngress> findRecoveryIngress(String source) {
    return Optional.ofNullable(sources.findPipeline(source))
        .map(pipeline -> new RecoveryIngress(pipeline, eventSink, clock));
  }

  @Override
  public @Nullable Integer bodyLimit(String source) {
    SourceDefinition definition = findIngressSource(source);
    return definition == null ? null : definition.maxBodyBytes();
  }

  @Override
  public MemoryBudget getMemoryBudget() {
    return memoryBudget;
  }

  @Override
  public long getMaxMemoryWaitMillis(String source) {
    SourceDefinition definition = findIngressSource(source);
    long senderWaitMillis =
        definition == null ? 0 : PendingRequest.getMaxWait(definition.sender()).toMillis();
    return Math.max(MemoryBudget.MAX_WAIT_MILLIS, senderWaitMillis);
  }

  @Override
  public CompletableFuture<Answer> receive(String source, Request request) {
    Integer maxBodyBytes = bodyLimit(source);
    if (maxBodyBytes == null) {
      return completedFuture(rejectRequest(source, request.peer(), EarlyRejection.UNKNOWN_SOURCE));
    }
    // An oversized body is rejected immediately, and must not wait for memory first.
    int bodyBytes = request.body().length > maxBodyBytes ? 0 : request.body().length;
    MemoryReservation reservation =
        memoryBudget.openReservation(source, getMaxMemoryWaitMillis(source), null);
    reservation.declareMaxBodyBytes(bodyBytes);
    CompletableFuture<Boolean> reservationFuture =
        reservation.tryReserveBody(bodyBytes)
            ? completedFuture(true)
            : reservation.awaitBody(bodyBytes);
    return reservationFuture
        .thenCompose(granted ->
            granted
                ? receive(source, request, reservation)
                : completedFuture(rejectRequest(source, request.peer(), EarlyRejection.OVERLOADED)))
        .whenComplete((_, _) -> reservation.close());
  }

  @Override
  public CompletableFuture<Answer> receive(
      String source, Request request, MemoryReservation reservation) {
    SourcePipeline pipeline = ingressEnabled ? sources.findPipeline(source) : null;
    if (pipeline == null) {
      return completedFuture(rejectRequest(source, request.peer(), EarlyRejection.UNKNOWN_SOURCE));
    }
    Request normalizedRequest = PathSuffix.normalize(request);
    RejectionReason reason =
        PathSuffix.findRejectionReason(pipeline.source, normalizedRequest.path());
    return reason == null
        ? tracing.traceReceipt(
            source, normalizedRequest, traced -> pipeline.receiveRequest(traced, reservation))
        : completedFuture(
            sources
                .getSettings()
                .rejectionResponder()
                .rejectRequest(pipeline.source, request, reason));
  }

  @Override
  public Answer rejectRequest(String source, @Nullable String peer, EarlyRejection earlyRejection) {
    SourceDefinition definition = findIngressSource(source);
    RejectionResponder responder = sources.getSettings().rejectionResponder();
    Optional<String> loadError =
        definition == null && ingressEnabled ? loadErrorLookup.apply(source) : Optional.empty();
    if (loadError.isPresent()) {
      return responder.rejectUnavailableSource(source, peer, loadError.get());
    }
    RejectionReason reason =
        switch (earlyRejection) {
          case UNKNOWN_SOURCE -> RejectionResponder.createUnknownSourceReason(source);
          case TOO_LARGE ->
              definition == null
                  ? RejectionResponder.createUnknownSourceReason(source)
                  : RejectionResponder.createTooLargeReason("the body", definition.maxBodyBytes());
          case TOO_SLOW -> RejectionResponder.BODY_TIMEOUT;
          case OVERLOADED -> RejectionResponder.OVERLOADED;
          case MALFORMED -> RejectionResponder.MALFORMED;
          case URL_TOO_LONG -> RejectionResponder.URL_TOO_LONG;
          case HEADERS_TOO_LARGE -> RejectionResponder.HEADERS_TOO_LARGE;
        };
    return responder.rejectClient(definition, peer, reason);
  }

  /** Returns the source, or null if it is unknown or this node has no ingress. */
  public @Nullable SourceDefinition findIngressSource(String source) {
    return ingressEnabled ? sources.findSource(source) : null;
  }

  @Override
  public RoutedEvent reroute(Event event) {
    SourcePipeline pipeline = findPipeline(event);
    return pipeline == null
        ? new RoutedEvent(event, List.of())
        : pipeline.eventFactory.rerouteEvent(event);
  }

  @Override
  public Function<Event, List<Route>> createRouterTo(String destinationName) {
    Map<String, Destination> currentDestinations = sources.getSettings().destinations();
    var routersBySource = new HashMap<String, Function<Event, List<Route>>>();
    return event ->
        routersBySource
            .computeIfAbsent(
                event.source(),
                _ -> {
                  SourcePipeline pipeline = findPipeline(event);
                  var table =
                      new RouteTable(
                          List.of(destinationName),
                          pipeline == null ? null : pipeline.source.schema(),
                          getSourceFormat(event),
                          currentDestinations);
                  return pipeline == null
                      ? table::computeRoutes
                      : pipeline.eventFactory.createRouter(table);
                })
            .apply(event);
  }

  @Override
  public Headers resign(Event event, Instant now) {
    return sources.getResigner().resign(event, now);
  }

  @Override
  public SourceFormat getSourceFormat(Event event) {
    SourcePipeline pipeline = findPipeline(event);
    return pipeline == null
        ? SourceFormat.UNKNOWN
        : pipeline.eventFactory.getRouteTable().getSourceFormat();
  }

  // Returns the pipeline of the event's source, or null. A tenant's message has no provider, and so
  // no pipeline even if a configured source has the same name.
  private @Nullable SourcePipeline findPipeline(Event event) {
    return event.tenant() == null ? sources.findPipeline(event.source()) : null;
  }
}
