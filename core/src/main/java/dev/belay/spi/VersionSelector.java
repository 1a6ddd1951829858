package dev.belay.spi;

import java.util.List;

/**
 * Where to find an event's version in its request. The first location that has a value is used.
 *
 * @param locations each a {@code /json/pointer}, {@code header:Name}, {@code form:name} or {@code
 *     query:name}
 */
public record VersionSelector(List<String> locations) {}
