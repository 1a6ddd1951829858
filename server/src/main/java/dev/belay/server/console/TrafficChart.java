package dev.belay.server.console;

import dev.belay.model.operations.TrafficPoint;
import dev.belay.server.web.DisplayFormat;
import dev.belay.server.web.Severity;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The traffic in a time range, as summary cards and chart data for the overview page. */
record TrafficChart(ChartRange range, List<TrafficPoint> points) {
  private static final int MIN_POINT_COUNT = 12;

  /**
   * A success rate below this value is shown as {@link Severity#BAD} instead of {@link
   * Severity#WARN}.
   */
  private static final double MIN_WARNING_SUCCESS_RATE = 0.99;

  SummaryCard createReceivedCard() {
    return new SummaryCard(
        "Received",
        DisplayFormat.formatCount(sumMetric(TrafficPoint::received)),
        DisplayFormat.formatCount(sumMetric(TrafficPoint::duplicates), "duplicate", "duplicates")
            + ", "
            + DisplayFormat.formatCount(sumMetric(TrafficPoint::refused))
            + " rejected",
        Severity.PLAIN);
  }

  SummaryCard createSuccessRateCard() {
    long deliveredCount = sumMetric(TrafficPoint::delivered);
    long attemptCount = deliveredCount + sumMetric(TrafficPoint::failed);
    if (attemptCount == 0) {
      return new SummaryCard("Success rate", "–", "No attempts", Severity.PLAIN);
    }
    double successRate = (double) deliveredCount / attemptCount;
    return new SummaryCard(
        "Success rate",
        // Rounded down, so that a rate with any failure never shows as 100%.
        BigDecimal.valueOf(deliveredCount * 10_000 / attemptCount, 2)
                .stripTrailingZeros()
                .toPlainString()
            + "%",
        "Of " + DisplayFormat.formatCount(attemptCount, "attempt", "attempts"),
        successRate >= TrafficPoint.MIN_HEALTHY_SUCCESS_RATE
            ? Severity.GOOD
            : successRate >= MIN_WARNING_SUCCESS_RATE ? Severity.WARN : Severity.BAD);
  }

  SummaryCard createLatencyCard() {
    long deliveredCount = sumMetric(TrafficPoint::delivered);
    double totalLatencyMillis =
        points.stream()
            .mapToDouble(
                point -> Objects.requireNonNullElse(point.latencyMs(), 0.0) * point.delivered())
            .sum();
    return new SummaryCard(
        "Latency",
        deliveredCount == 0
            ? "–"
            : DisplayFormat.formatDurationMillis(Math.round(totalLatencyMillis / deliveredCount)),
        "Mean, queue to 2xx",
        Severity.PLAIN);
  }

  /** Returns the series that charts.js draws, as JSON. */
  String toJson() {
    return JsonMapper.shared()
        .writeValueAsString(
            Map.of(
                "time", toSeries(point -> point.at().getEpochSecond()),
                "received", toSeries(TrafficPoint::received),
                "rejected", toSeries(TrafficPoint::refused),
                "delivered", toSeries(TrafficPoint::delivered),
                "failed", toSeries(TrafficPoint::failed),
                "success", toSeries(TrafficChart::toSuccessPercent),
                "latency", toSeries(TrafficPoint::latencyMs),
                "attempt", toSeries(TrafficPoint::attemptMs),
                "backlog", toSeries(TrafficPoint::backlog)));
  }

  private static @Nullable Double toSuccessPercent(TrafficPoint point) {
    Double successRate = point.computeSuccessRate();
    return successRate == null ? null : successRate * 100;
  }

  private long sumMetric(ToLongFunction<TrafficPoint> metric) {
    return points.stream().mapToLong(metric).sum();
  }

  private List<@Nullable Number> toSeries(Function<TrafficPoint, @Nullable Number> metric) {
    return getVisiblePoints().stream().map(metric).toList();
  }

  /**
   * Returns the points to draw. Most leading points without traffic are dropped, because they would
   * compress a new installation's traffic to the edge of the chart. Retains at least {@link
   * #MIN_POINT_COUNT} points.
   */
  private List<TrafficPoint> getVisiblePoints() {
    long leadingIdleCount =
        points.stream()
            .takeWhile(point ->
                point.received()
                        + point.refused()
                        + point.delivered()
                        + point.failed()
                        + point.backlog()
                    == 0)
            .count();
    return points.subList(
        (int) Math.max(0, Math.min(leadingIdleCount - 1, points.size() - MIN_POINT_COUNT)),
        points.size());
  }
}
