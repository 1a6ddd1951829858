package dev.belay.server.console;

import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.definition.Definition;
import dev.belay.internal.definition.DefinitionKey;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.store.operations.ErasedEventLookup;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.monitoring.MonitoringService;
import dev.belay.operations.Operations;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.util.List;
import java.util.function.Predicate;

/**
 * The console pages that show destinations, with their circuit breakers and held keys, and that
 * pause, resume and retry them.
 */
record DestinationPages(
    Operations operations,
    MonitoringService monitoring,
    DefinitionService definitions,
    ErasedEventLookup erasedEventLookup) {
  private static final int RECENT_DELIVERY_COUNT = 15;

  PageResponse showDestinations() {
    return PageResponse.ofTemplate("console/destinations")
        .with("destinations", listDestinationHealth());
  }

  PageResponse showDestination(PageRequestContext request) {
    String name = new QueueId(request.getPathParameter("name")).getDestinationName();
    // Another node may have stored the destination just before it redirected here.
    definitions.refresh();
    var key = new DefinitionKey(DefinitionKind.DESTINATION, name);
    Definition definition = definitions.findDefinition(key).orElse(null);
    DestinationHealth health =
        listDestinationHealth().stream()
            .filter(candidate -> candidate.status().name().equals(name))
            .findFirst()
            .orElse(null);
    if (health == null) {
      if (definition == null) {
        throw HttpStatusException.notFound("destination");
      }
      // The definition is not in force, and its form says why.
      return new PageResponse.Redirect(PageUrls.forDefinition(key) + "/edit");
    }
    SearchFilter destinationFilter = SearchFilter.builder().destination(name).build();
    List<DeliverySummary> recentDeliveries =
        operations
            .searchDeliveries(destinationFilter, PageRequest.first(RECENT_DELIVERY_COUNT))
            .data();
    return PageResponse.ofTemplate("console/destination")
        .with("health", health)
        .with("definition", definition)
        .with("sourceNames", new DefinitionIndex(definitions).listSourcesRoutingTo(name))
        .with("monitoringEnabled", monitoring.isEnabled())
        .with(
            "flashMessageOutdated",
            (health.status().paused() ? FlashMessage.RESUMED : FlashMessage.PAUSED)
                .isSelectedByQuery(request.parameters()))
        .with("heldKeys", operations.listHeldKeys(name))
        .with("heldKeyCount", operations.countHeldKeys(name))
        .with("recentDeliveries", recentDeliveries)
        .with("erasedEventIds", erasedEventLookup.findErasedEventIds(recentDeliveries));
  }

  PageResponse pauseDestination(PageRequestContext request) {
    return applyOperation(request, operations::pause, FlashMessage.PAUSED);
  }

  PageResponse resumeDestination(PageRequestContext request) {
    return applyOperation(request, operations::resume, FlashMessage.RESUMED);
  }

  PageResponse retryDestination(PageRequestContext request) {
    return applyOperation(
        request, name -> operations.retryNow(name).isPresent(), FlashMessage.RETRIED);
  }

  private List<DestinationHealth> listDestinationHealth() {
    return DestinationHealth.createForAllDestinations(
        operations.getStatus(), monitoring.getLastErrors());
  }

  private static PageResponse applyOperation(
      PageRequestContext request, Predicate<String> operation, FlashMessage successMessage) {
    String name = request.getPathParameter("name");
    if (!operation.test(name)) {
      throw HttpStatusException.notFound("destination");
    }
    return successMessage.redirectTo(PageUrls.forDestination(name));
  }
}
