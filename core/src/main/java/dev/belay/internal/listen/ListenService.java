package dev.belay.internal.listen;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.definition.Definition;
import dev.belay.internal.definition.DefinitionKey;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.event.Resigner;
import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.store.delivery.CommitHorizonTracker;
import dev.belay.internal.store.delivery.CommitHorizonTracker.Horizon;
import dev.belay.internal.store.delivery.EventTailRepository;
import dev.belay.internal.store.delivery.SeqSet;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.internal.text.NameSuggester;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import dev.belay.model.operations.SearchFilter;
import dev.belay.spi.EventFilter;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Serves the long polls of listeners. Thread-safe.
 *
 * <p>A waiting request polls the database instead of subscribing to commits. That also finds the
 * events of other nodes, and adds no work to ingestion.
 */
public final class ListenService {
  private static final long POLL_INTERVAL_MILLIS = 40;

  /** How long a request may read stored events, even if its wait is shorter. */
  private static final long MIN_SCAN_MILLIS = 500;

  private final DefinitionService definitions;
  private final Resigner resigner;
  private final BooleanSupplier isStopping;
  private final InstantSource clock;
  private final EventTailRepository repository;
  private final CommitHorizonTracker horizonTracker;
  private final FilterCache filters = new FilterCache();
  private final ListenResources resources =
      new ListenResources(Runtime.getRuntime().maxMemory() / 16);

  /** Once {@code isStopping} returns true, waiting requests end and new ones are rejected. */
  public ListenService(
      StoreContext store,
      DefinitionService definitions,
      Resigner resigner,
      BooleanSupplier isStopping) {
    this.isStopping = isStopping;
    this.definitions = definitions;
    this.resigner = resigner;
    clock = store.clock();
    repository = new EventTailRepository(store);
    horizonTracker = new CommitHorizonTracker(store);
  }

  /**
   * Admits one request. Does not block.
   *
   * @throws OperationException if the node has too many listeners
   */
  public ListenResources.Lease openLease() {
    return resources.openLease();
  }

  /**
   * Blocks until there are events, the request's wait has elapsed, or {@code isCancelled}. The
   * memory of the result is reserved until {@code lease} is closed.
   */
  public ListenResponse pollEvents(
      ListenRequest request, ListenResources.Lease lease, BooleanSupplier isCancelled) {
    long startMillis = MonotonicClock.getMillis();
    long waitMillis = request.maxWait().toMillis();
    LongPredicate hasElapsed =
        timeoutMillis ->
            isStopping()
                || isCancelled.getAsBoolean()
                || MonotonicClock.getMillis() - startMillis >= timeoutMillis;
    SourceDefinition source = requireSource(request.source());
    EventFilter filter = request.filter() == null ? null : filters.getOrCompile(request.filter());
    ListenSigner signer =
        request.secret() == null
            ? ListenSigner.withSourceSecret(source, resigner)
            : ListenSigner.withLocalSecret(source, request.secret());
    ListenCursor cursor = queryDatabase(() -> resolveCursor(request));
    // A client needs a cursor before the first event, in order to fetch that event again.
    if (request.cursor() == null) {
      return new ListenResponse(List.of(), cursor.format(), signer.warning());
    }
    UnaryOperator<Event> redactor =
        new StoredCredentialRedactor(definitions::findSource).bindCurrentActor();
    var reader =
        new BatchReader(
            repository,
            resources,
            lease,
            request,
            cursor,
            (id, event, nextCursor) ->
                createItem(id, redactor.apply(event), nextCursor, filter, signer));
    while (true) {
      Horizon horizon = queryDatabase(() -> horizonTracker.readHorizon(POLL_INTERVAL_MILLIS));
      reader.readEvents(
          horizon.unsettledSeqs(), () -> hasElapsed.test(Math.max(waitMillis, MIN_SCAN_MILLIS)));
      if (!reader.getItems().isEmpty() || hasElapsed.test(waitMillis)) {
        return new ListenResponse(reader.getItems(), reader.getCursor().format(), signer.warning());
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_INTERVAL_MILLIS));
    }
  }

  public boolean isStopping() {
    return isStopping.getAsBoolean();
  }

  private <T> T queryDatabase(Supplier<T> query) {
    return resources.runExclusively(() -> {
      if (isStopping()) {
        throw new LedgerException("Belay is stopping");
      }
      return query.get();
    });
  }

  private SourceDefinition requireSource(String name) {
    return definitions
        .findSource(name)
        .or(() ->
            queryDatabase(() -> {
              definitions.refresh();
              return definitions.findSource(name);
            }))
        .orElseThrow(() -> createMissingSourceException(name));
  }

  private OperationException createMissingSourceException(String name) {
    return definitions
        .findDefinition(new DefinitionKey(DefinitionKind.SOURCE, name))
        .map(Definition::error)
        .map(error -> OperationException.conflict("%s is not in force: %s".formatted(name, error)))
        .orElseGet(() ->
            new OperationException(
                OperationException.Kind.NOT_FOUND,
                "There is no source \"%s\". %s"
                    .formatted(
                        LogSanitizer.sanitize(name, 80),
                        NameSuggester.formatSuggestion(
                            name, definitions.getConfig().sources().keySet()))));
  }

  private ListenCursor resolveCursor(ListenRequest request) {
    Instant now = clock.instant();
    Horizon horizon = horizonTracker.readHorizon(0);
    if (request.cursor() != null) {
      ListenCursor cursor = ListenCursor.parse(request.cursor());
      // After a restore, or a deletion of the newest events, sequence numbers are used again.
      return cursor.unreadSeqs().getTailSeq() > horizon.maxSeq() + 1
          ? createCursorSince(cursor.issuedAt(), now, horizon)
          : new ListenCursor(cursor.since(), now, cursor.unreadSeqs());
    }
    if (request.since() == null) {
      return new ListenCursor(Instant.EPOCH, now, horizon.getFutureSeqs());
    }
    Instant since = SearchFilter.parse(Map.of("since", request.since()), now).since();
    return createCursorSince(requireNonNull(since), now, horizon);
  }

  private ListenCursor createCursorSince(Instant since, Instant now, Horizon horizon) {
    long firstSeq = Math.min(repository.findFirstSeq(since), horizon.maxSeq() + 1);
    return new ListenCursor(since, now, SeqSet.startingAt(firstSeq));
  }

  private ListenResponse.@Nullable Item createItem(
      EventId id,
      Event event,
      ListenCursor nextCursor,
      @Nullable EventFilter filter,
      ListenSigner signer) {
    EventFilter.Result result =
        filter == null
            ? new EventFilter.Result.Passed()
            : filter.evaluate(event, resigner.getSourceFormat(event));
    return switch (result) {
      case EventFilter.Result.Skipped _ -> null;
      case EventFilter.Result.Failed(String reason) ->
          ListenResponse.Item.of(id, event, reason, nextCursor);
      case EventFilter.Result.Passed _ ->
          ListenResponse.Item.of(
              id,
              event.withHeaders(signer.signEvent(id, event, clock.instant())),
              null,
              nextCursor);
    };
  }
}
