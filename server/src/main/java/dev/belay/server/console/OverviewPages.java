package dev.belay.server.console;

import dev.belay.model.PageRequest;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.operations.SystemStatus;
import dev.belay.monitoring.MonitoringService;
import dev.belay.operations.Operations;
import dev.belay.server.web.DisplayFormat;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The console pages that show alerts, traffic and missing outcomes. */
record OverviewPages(Operations operations, MonitoringService monitoring) {
  private static final int MAX_SOURCE_COUNT = 10;

  PageResponse showOverview(PageRequestContext request) {
    TrafficChart chart = loadTrafficChart(request);
    SystemStatus status = operations.getStatus();
    SystemStatus.TenantTotals tenants = status.tenants();
    long waitingCount =
        tenants.pending()
            + tenants.held()
            + sumOverDestinations(
                status, destination -> destination.pending() + destination.held());
    long retryingCount =
        tenants.retrying() + sumOverDestinations(status, SystemStatus.DestinationStatus::retrying);
    long deadCount =
        tenants.dead() + sumOverDestinations(status, SystemStatus.DestinationStatus::dead);
    var cards = new ArrayList<SummaryCard>();
    if (monitoring.isEnabled()) {
      cards.addAll(
          List.of(
              chart.createReceivedCard(),
              chart.createSuccessRateCard(),
              chart.createLatencyCard()));
    }
    cards.add(
        new SummaryCard(
            "Waiting now",
            DisplayFormat.formatCount(waitingCount),
            DisplayFormat.formatCount(retryingCount) + " waiting for a retry",
            Severity.PLAIN));
    cards.add(
        new SummaryCard(
            "Dead letters",
            DisplayFormat.formatCount(deadCount),
            tenants.dead() == 0
                ? "To replay or discard"
                : DisplayFormat.formatCount(tenants.dead()) + " at tenants’ endpoints",
            Severity.BAD.orPlainIfZero(deadCount - tenants.dead())));
    return PageResponse.ofTemplate("console/overview")
        .with("selectedRange", chart.range())
        .with("seriesJson", chart.toJson())
        .with("alerts", monitoring.getFiringAlerts())
        .with("incompleteSources", listIncompleteSources(status))
        .with("monitoringEnabled", monitoring.isEnabled())
        .with("reloadError", monitoring.getReloadError().orElse(null))
        .with(
            "destinations",
            DestinationHealth.createForAllDestinations(status, monitoring.getLastErrors()))
        .with("status", status)
        .with("sources", status.sources().stream().limit(MAX_SOURCE_COUNT).toList())
        .with(
            "isEmpty",
            status.sourceCount() == 0
                && operations.searchEvents(SearchFilter.ANY, PageRequest.first(1)).data().isEmpty())
        .with("cards", cards);
  }

  /** Reads nothing from the database, so that the page also opens during an outage. */
  PageResponse showSystem() {
    return PageResponse.ofTemplate("console/system")
        .with("alerts", monitoring.getFiringAlerts())
        .with("monitoringEnabled", monitoring.isEnabled());
  }

  PageResponse listMissingOutcomes(PageRequestContext request) {
    return PageResponse.ofTemplate("console/missingOutcomes")
        .with("filters", request.getFilters())
        .with(
            "page",
            monitoring.listMissingOutcomes(
                request.findParameter("destination"), request.parsePagination()));
  }

  /** Returns the sources whose reconciliation has an error or outstanding events. */
  private static List<SystemStatus.SourceStatus> listIncompleteSources(SystemStatus status) {
    return status.sources().stream()
        .filter(source ->
            source.reconciliation() != null
                && (source.reconciliation().error() != null
                    || source.reconciliation().outstanding() > 0))
        .limit(MAX_SOURCE_COUNT)
        .toList();
  }

  private TrafficChart loadTrafficChart(PageRequestContext request) {
    ChartRange range = ChartRange.parseOrDefault(request.getParameter("span"));
    return new TrafficChart(
        range, monitoring.readTraffic(MetricScope.ALL, range.length, range.step));
  }

  private static long sumOverDestinations(
      SystemStatus status, ToLongFunction<SystemStatus.DestinationStatus> metric) {
    return status.destinations().stream().mapToLong(metric).sum();
  }
}
