package dev.belay.internal.config.yaml;

import dev.belay.internal.ingest.source.IpRangeSet;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.Rate;
import dev.belay.spi.ConfigSection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * Typed accessors of a configuration node that are implemented on top of {@link #asText}. Includes
 * those of {@link ConfigSection} and those that only Belay's own settings use.
 */
public interface ScalarConversions extends ConfigSection {
  @Override
  default <T> Optional<T> parseAs(Function<String, Optional<T>> parser, String expected) {
    Optional<String> text = asText();
    Optional<T> parsedValue = text.flatMap(parser);
    if (text.isPresent() && parsedValue.isEmpty()) {
      reportError("must be " + expected + ".");
    }
    return parsedValue;
  }

  @Override
  default <T> Optional<T> parseWith(Function<String, T> factory) {
    try {
      return asText().map(factory);
    } catch (IllegalArgumentException exception) {
      reportError(String.valueOf(exception.getMessage()));
      return Optional.empty();
    }
  }

  /**
   * Like {@link #parseWith}, but prefixes the error with "cannot be used: ". Use it if the
   * exception messages of {@code factory} are complete sentences.
   */
  default <T> Optional<T> parseWithPrefixedError(Function<String, T> factory) {
    try {
      return asText().map(factory);
    } catch (IllegalArgumentException exception) {
      reportError("cannot be used: " + exception.getMessage());
      return Optional.empty();
    }
  }

  /** Returns a duration from 1 millisecond to 100 years. */
  default Optional<Duration> asDuration() {
    return asDuration(Duration.ofMillis(1), Duration.ofDays(36_500));
  }

  @Override
  default Optional<Duration> asDuration(Duration min, Duration max) {
    Optional<Duration> duration =
        parseAs(
            DurationFormat::parse, "a whole number and a unit, such as 250ms, 5s, 1m, 2h or 30d");
    if (duration.isPresent()
        && (duration.get().compareTo(min) < 0 || duration.get().compareTo(max) > 0)) {
      reportError(
          "must be from %s to %s."
              .formatted(
                  min.isZero() ? "0s" : DurationFormat.format(min), DurationFormat.format(max)));
      return Optional.empty();
    }
    return duration;
  }

  @Override
  default Optional<Integer> asSizeBytes() {
    return parseAs(
        text ->
            ScalarParser.parseSizeBytes(text)
                .filter(size -> size > 0 && size <= 1 << 30)
                .map(Long::intValue),
        "a size such as 512KB or 10MB, and at most 1GB");
  }

  @Override
  default Optional<Integer> asInteger(int min, int max) {
    return parseAs(
        text -> ScalarParser.parseInteger(text).filter(number -> number >= min && number <= max),
        "a whole number from " + min + " to " + max);
  }

  @Override
  default Optional<Boolean> asBoolean() {
    return parseAs(ScalarParser::parseBoolean, "true or false");
  }

  /** Returns the constant of {@code type} whose external name equals the text, ignoring case. */
  default <E extends Enum<E> & ExternallyNamed> Optional<E> asEnum(Class<E> type) {
    var byName = new LinkedHashMap<String, E>();
    for (E constant : type.getEnumConstants()) {
      byName.put(constant.getExternalName(), constant);
    }
    return parseAs(
        text -> Optional.ofNullable(byName.get(text.toLowerCase(Locale.ROOT))),
        "one of " + String.join(", ", byName.keySet()));
  }

  default Optional<Rate> asRate() {
    return parseAs(Rate::parse, Rate.SYNTAX);
  }

  /** Returns an IP address or a CIDR range. */
  default Optional<String> asIpRange() {
    return parseAs(
        text -> Optional.of(text).filter(IpRangeSet::isValidRange),
        "an IP address or a range, such as 10.0.0.0/8");
  }

  /** Returns an event type or a type pattern. */
  default Optional<String> asEventType() {
    return parseAs(
        text -> Optional.of(text).filter(type -> !type.contains(",")),
        "one type, or a list in brackets such as [a, b]");
  }
}
