package dev.belay.telemetry.internal;

import dev.belay.internal.text.LogSanitizer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the values that Belay does not support from OpenTelemetry's environment variables. The
 * OpenTelemetry specification says to log a warning and ignore such values, since the variables are
 * often set for a whole cluster. This class loads no SDK class.
 */
public final class OtelEnvironmentFilter {
  private static final Logger LOG = LoggerFactory.getLogger(OtelEnvironmentFilter.class);
  private static final String EXPORTER = "OTEL_TRACES_EXPORTER";
  private static final List<String> PROTOCOLS = List.of("http/protobuf", "grpc");
  private static final List<String> COMPRESSIONS = List.of("gzip", "none");

  private static final Map<String, List<String>> SUPPORTED_VALUES =
      Map.of(
          EXPORTER,
          List.of("otlp", "none"),
          "OTEL_TRACES_SAMPLER",
          List.of(
              "always_on",
              "always_off",
              "traceidratio",
              "parentbased_always_on",
              "parentbased_always_off",
              "parentbased_traceidratio"),
          "OTEL_EXPORTER_OTLP_PROTOCOL",
          PROTOCOLS,
          "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL",
          PROTOCOLS,
          "OTEL_EXPORTER_OTLP_COMPRESSION",
          COMPRESSIONS,
          "OTEL_EXPORTER_OTLP_TRACES_COMPRESSION",
          COMPRESSIONS);

  private OtelEnvironmentFilter() {}

  /** Returns {@code environment} without the unsupported values, and logs a warning for each. */
  public static Map<String, String> removeUnsupported(Map<String, String> environment) {
    var result = new HashMap<>(environment);
    SUPPORTED_VALUES.forEach((name, supportedValues) ->
        result.computeIfPresent(name, (_, text) -> filterValues(name, text, supportedValues)));
    return result;
  }

  private static String filterValues(String name, String text, List<String> supportedValues) {
    var acceptedValues = new LinkedHashSet<String>();
    for (String item : name.equals(EXPORTER) ? text.split(",", 0) : new String[] {text}) {
      String value = item.strip().toLowerCase(Locale.ROOT);
      if (supportedValues.contains(value)) {
        acceptedValues.add(value);
      } else if (!value.isEmpty()) {
        LOG.warn(
            "{} has the value \"{}\", which is ignored. Belay supports {}.",
            name,
            LogSanitizer.sanitize(value, 60),
            String.join(", ", supportedValues));
      }
    }
    return acceptedValues.contains("none") ? "none" : String.join(",", acceptedValues);
  }
}
