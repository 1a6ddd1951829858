package dev.belay.internal.store.monitoring;

import dev.belay.internal.store.jdbc.RowCursor;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;

/** A value for each {@link TrafficMetric}. Immutable. */
public final class TrafficValues {
  private static final List<TrafficMetric> METRICS = List.of(TrafficMetric.values());

  public static final TrafficValues ZERO = of(_ -> 0);

  private final long[] values;

  private TrafficValues(long[] values) {
    this.values = values;
  }

  public static TrafficValues of(ToLongFunction<TrafficMetric> valueOfMetric) {
    return new TrafficValues(METRICS.stream().mapToLong(valueOfMetric).toArray());
  }

  static TrafficValues read(RowCursor row) throws SQLException {
    long[] values = new long[METRICS.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = row.readLong();
    }
    return new TrafficValues(values);
  }

  public long get(TrafficMetric metric) {
    return values[METRICS.indexOf(metric)];
  }

  public long getAttemptCount() {
    return get(TrafficMetric.DELIVERED) + get(TrafficMetric.FAILED);
  }

  /** Returns whether a source accepted a request, or a destination accepted a delivery. */
  public boolean hasSuccess() {
    return get(TrafficMetric.RECEIVED)
            + get(TrafficMetric.DUPLICATES)
            + get(TrafficMetric.CONFLICTS)
            + get(TrafficMetric.DELIVERED)
        > 0;
  }

  public boolean isEmpty() {
    return Arrays.equals(values, ZERO.values);
  }

  public TrafficValues plus(TrafficValues other) {
    return of(metric -> get(metric) + other.get(metric));
  }

  public TrafficValues minus(TrafficValues other) {
    return of(metric -> get(metric) - other.get(metric));
  }
}
