package dev.belay.server.console;

import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.definition.Definition;
import dev.belay.internal.definition.DefinitionKey;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.definition.Precondition;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.Handshake;
import dev.belay.internal.reconcile.provider.ProviderProfile;
import dev.belay.internal.redaction.RedactingOperations;
import dev.belay.internal.store.reconcile.ReconciliationRepository;
import dev.belay.internal.store.reconcile.ReconciliationSnapshot;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The console pages that list the sources, and that show one with its latest requests. */
record SourcePages(
    DefinitionService definitions,
    RedactingOperations operations,
    ReconciliationRepository reconciliations,
    Supplier<String> publicBaseUrl) {
  private static final int RECENT_EVENT_COUNT = 10;
  private static final int RECENT_REJECTION_COUNT = 5;

  PageResponse listSources(PageRequestContext request) {
    String prefix = request.getParameter("q");
    String destinationName = request.findParameter("destination");
    Page<Definition> page =
        destinationName == null
            ? definitions.listDefinitions(DefinitionKind.SOURCE, prefix, request.parsePagination())
            : listSourcesRoutingTo(destinationName, prefix, request.parsePagination());
    return PageResponse.ofTemplate("console/sources")
        .with("prefix", prefix)
        .with("destinationName", destinationName)
        .with("sourceCount", definitions.getConfig().sources().size())
        .with(
            "page",
            page.map(source ->
                new SourceRow(
                    source, operations.findSourceStatus(source.key().name()).orElse(null))));
  }

  PageResponse.Page showSource(PageRequestContext request) {
    String name = request.getPathParameter("name");
    Definition definition =
        new DefinitionIndex(definitions).getDefinition(DefinitionKind.SOURCE, name);
    SourceDefinition source = definitions.findSource(name).orElse(null);
    List<EventSummary> events =
        operations
            .searchEvents(
                SearchFilter.builder().source(name).build(), PageRequest.first(RECENT_EVENT_COUNT))
            .data();
    List<SecretOffer> offers = source == null ? List.of() : listOffers(definition, source);
    return PageResponse.ofTemplate("console/source")
        .with("definition", definition)
        .with("url", new SourceUrl(definitions.formatIngressUrl(publicBaseUrl.get(), name)))
        .with("awaitsSecret", source != null && source.awaitsSecret())
        .with("offers", offers)
        .with("reconciliation", source == null ? null : findReconciliationCard(source))
        .with(
            "supportsReconciliation",
            source != null && ProviderProfile.PRESET_NAMES.contains(source.provider()))
        .with("events", events)
        .with(
            "isLastEventRecovered",
            !events.isEmpty() && EventPages.isRecovered(operations, events.getFirst().id()))
        .with(
            "states", operations.readDeliveryStates(events.stream().map(EventSummary::id).toList()))
        .with(
            "rejections",
            operations.listRejections(name, PageRequest.first(RECENT_REJECTION_COUNT)).data());
  }

  /** Keeps the stored secrets, because each of a provider's webhooks may have its own. */
  PageResponse adoptSecret(PageRequestContext request) {
    Definition stored =
        new DefinitionIndex(definitions)
            .getManagedDefinition(DefinitionKind.SOURCE, request.getPathParameter("name"));
    DefinitionForm form =
        DefinitionForm.of(stored.key(), stored.settings())
            .withSecret(new SecretInput(request.getParameter("secret"), true, Set.of()));
    try {
      definitions
          .getEditor()
          .putDefinition(
              stored.key(),
              form.toSettings(stored.settings()),
              Precondition.ifMatch(request.getParameter("etag")));
    } catch (RuntimeException exception) {
      return FormErrors.of(exception).showOn(showSource(request));
    }
    return FlashMessage.SECRET_ADOPTED.redirectTo(PageUrls.forDefinition(stored.key()));
  }

  private @Nullable ReconciliationCard findReconciliationCard(SourceDefinition source) {
    if (source.reconcile() == null) {
      return null;
    }
    ReconciliationSnapshot snapshot = reconciliations.readSnapshot(source.name());
    return new ReconciliationCard(
        source.name(),
        operations.redactReconciliation(snapshot.status()),
        source.reconcile().gracePeriod(),
        snapshot.actionId());
  }

  /**
   * Returns the offers that cannot have been adopted, so that no stored secret is shown. The oldest
   * is first, so that a new offer never moves another one's button.
   */
  private List<SecretOffer> listOffers(Definition definition, SourceDefinition source) {
    Instant cutoff = source.awaitsSecret() ? Instant.MIN : definition.updatedAt();
    if (cutoff == null || source.handshakes().stream().noneMatch(Handshake::offersSecret)) {
      return List.of();
    }
    return operations
        .listRejections(source.name(), PageRequest.first(PageRequest.MAX_LIMIT))
        .data()
        .reversed()
        .stream()
        .filter(rejection -> rejection.at().isAfter(cutoff))
        .flatMap(rejection -> SecretOffer.of(rejection).stream())
        .toList();
  }

  private Page<Definition> listSourcesRoutingTo(
      String destinationName, String prefix, PageRequest pageRequest) {
    String cursor = Objects.requireNonNullElse(pageRequest.cursor(), "");
    List<Definition> sources =
        new DefinitionIndex(definitions)
            .listSourcesRoutingTo(destinationName).stream()
                .filter(name -> name.startsWith(prefix) && name.compareTo(cursor) >= 0)
                .limit(pageRequest.getFetchSize())
                .map(name -> new DefinitionKey(DefinitionKind.SOURCE, name))
                .flatMap(key -> definitions.findDefinition(key).stream())
                .toList();
    return Page.createWithInclusiveCursor(
        sources, pageRequest.limit(), source -> source.key().name());
  }
}
