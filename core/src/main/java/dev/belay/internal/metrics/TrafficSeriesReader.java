package dev.belay.internal.metrics;

import static java.time.Duration.ofMillis;

import dev.belay.internal.operations.BacklogStatistics;
import dev.belay.internal.store.monitoring.TrafficMetric;
import dev.belay.internal.store.monitoring.TrafficRepository;
import dev.belay.internal.store.monitoring.TrafficValues;
import dev.belay.internal.store.operations.QueueCounts;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.OperationException;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.TrafficPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the stored traffic statistics as a time series. */
public record TrafficSeriesReader(
    TrafficRepository repository, BacklogStatistics backlogStatistics) {
  private static final int MAX_POINTS = 1_500;

  /** Returns the points of the last {@code span}, oldest first. Blocks. */
  public List<TrafficPoint> readSeries(
      MetricScope scope, Duration span, Duration step, long nowMillis) {
    long stepMillis = step.toMillis();
    if (stepMillis <= 0 || stepMillis % scope.getPeriodMillis() != 0) {
      throw OperationException.invalid(
          "The step must be a multiple of %s."
              .formatted(DurationFormat.format(ofMillis(scope.getPeriodMillis()))));
    }
    long pointCount = (span.toMillis() + stepMillis - 1) / stepMillis;
    if (pointCount < 1
        || pointCount > MAX_POINTS
        || span.compareTo(TrafficRepository.RETENTION) > 0) {
      throw OperationException.invalid(
          "A chart spans at most %s, in 1 to %d steps."
              .formatted(DurationFormat.format(TrafficRepository.RETENTION), MAX_POINTS));
    }
    long fromMillis = nowMillis - nowMillis % stepMillis - (pointCount - 1) * stepMillis;
    Map<Long, TrafficValues> valuesByStepIndex =
        repository.readTimeSeries(
            scope.toStorageKey(), fromMillis, fromMillis + pointCount * stepMillis, stepMillis);

    var points = new ArrayList<TrafficPoint>();
    for (long stepIndex = 0; stepIndex < pointCount; stepIndex++) {
      TrafficValues values = valuesByStepIndex.getOrDefault(stepIndex, TrafficValues.ZERO);
      // Read the current backlog size for the last point, because the stored size lags by seconds
      // and is zero at the start of a step.
      long backlogSize =
          stepIndex == pointCount - 1 ? readBacklogSize(scope) : values.get(TrafficMetric.BACKLOG);
      points.add(createPoint(fromMillis + stepIndex * stepMillis, values, backlogSize));
    }
    return List.copyOf(points);
  }

  private long readBacklogSize(MetricScope scope) {
    return backlogStatistics.readQueueCounts().stream()
        .filter(queueCounts -> scope.includesQueue(queueCounts.queueName()))
        .mapToLong(QueueCounts::getBacklogSize)
        .sum();
  }

  private static TrafficPoint createPoint(
      long startMillis, TrafficValues values, long backlogSize) {
    return new TrafficPoint(
        Instant.ofEpochMilli(startMillis),
        values.get(TrafficMetric.RECEIVED),
        values.get(TrafficMetric.DUPLICATES),
        values.get(TrafficMetric.REJECTED),
        values.get(TrafficMetric.DELIVERED),
        values.get(TrafficMetric.FAILED),
        values.get(TrafficMetric.DEAD),
        computeMean(values.get(TrafficMetric.LATENCY_MS), values.get(TrafficMetric.DELIVERED)),
        computeMean(values.get(TrafficMetric.ATTEMPT_MS), values.getAttemptCount()),
        backlogSize);
  }

  private static @Nullable Double computeMean(long sum, long count) {
    return count == 0 ? null : (double) sum / count;
  }
}
