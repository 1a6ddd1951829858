package dev.belay;

import dev.belay.inbox.Inbox;
import dev.belay.inbox.Outbox;
import dev.belay.internal.runtime.Engine;
import dev.belay.model.Answer;
import dev.belay.model.OperationException;
import dev.belay.model.Request;
import dev.belay.model.WebhookIngress;
import dev.belay.model.operations.MasterKeyRotation;
import dev.belay.monitoring.MonitoringService;
import dev.belay.operations.Operations;
import dev.belay.relay.RelayService;
import dev.belay.sending.SendingService;
import java.util.Optional;

/**
 * The entry point of the library: a webhook gateway that verifies requests, stores their events and
 * delivers them. Create one with {@link #builder}. Thread-safe.
 */
public final class Belay implements AutoCloseable {
  private final Engine engine;

  Belay(Engine engine) {
    this.engine = engine;
  }

  /** Returns a builder with no database, source or destination. */
  public static BelayBuilder builder() {
    return new BelayBuilder();
  }

  /**
   * Starts delivery and the background tasks. Call it after {@link BelayBuilder#build}; {@link
   * BelayBuilder#start} calls it itself. Later calls do nothing.
   */
  public void start() {
    engine.start();
  }

  /**
   * Verifies and stores a request to {@code source}, and returns the HTTP response. Blocks for one
   * commit; {@link #reception} is the non-blocking alternative. A rejected request or an
   * unavailable database is an error response, not an exception.
   */
  public Answer receive(String source, Request request) {
    return reception().receive(source, request).join();
  }

  /** Returns the non-blocking ingress, to which a web server passes webhook requests. */
  public WebhookIngress reception() {
    return engine.getIngress();
  }

  /** Returns the operator API: search, replay, discard, pause and status. */
  public Operations operations() {
    return engine.getOperations();
  }

  /** Returns the API for sending webhooks to tenants' endpoints. */
  public SendingService sending() {
    return engine.getSending();
  }

  /** Returns the API for alerts and traffic statistics. */
  public MonitoringService watching() {
    return engine.getMonitoring();
  }

  /** Returns the API for relaying events to a broker and creating its workers. */
  public RelayService relaying() {
    return engine.getRelay();
  }

  /**
   * Returns the inbox in Belay's database.
   *
   * @throws IllegalStateException if the database is not PostgreSQL
   */
  public Inbox inbox() {
    return engine.findInbox().orElseThrow(() -> createPostgresRequiredException("The inbox"));
  }

  /**
   * Returns the outbox, which publishes events in the application's transaction.
   *
   * @throws IllegalStateException if the database is not PostgreSQL
   */
  public Outbox outbox() {
    return engine.findOutbox().orElseThrow(() -> createPostgresRequiredException("The outbox"));
  }

  /**
   * Starts to re-encrypt the stored secrets with the first key of {@code master-key}, or with a new
   * generated key if that setting is absent. The rotation runs in the background of every started
   * node, and continues after a restart. If it is already running, returns its progress.
   *
   * @throws OperationException if {@code master-key} has no new key or lacks an old one, or if
   *     another running node has a different first key
   */
  public MasterKeyRotation rotateMasterKey() {
    return engine.getMasterKeyRotator().startRotation();
  }

  /** Returns the running or else the latest rotation of the master key. Blocks. */
  public Optional<MasterKeyRotation> findMasterKeyRotation() {
    return engine.getMasterKeyRotator().findRotation();
  }

  /** Returns why Belay cannot accept events now, or empty if it is ready. Does not block. */
  public Optional<String> unready() {
    return engine.findUnreadyReason();
  }

  /**
   * Waits for in-flight attempts to be recorded, so that none is repeated, and then closes the
   * database.
   */
  @Override
  public void close() {
    engine.close();
  }

  Engine getEngine() {
    return engine;
  }

  private static IllegalStateException createPostgresRequiredException(String featureName) {
    return new IllegalStateException(
        featureName + " works in the application's own transaction, so it needs PostgreSQL.");
  }
}
