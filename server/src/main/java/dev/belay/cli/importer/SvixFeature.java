package dev.belay.cli.importer;

import dev.belay.cli.client.CommandException;
import dev.belay.model.ExternallyNamed;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** A part of Svix's API that some servers and plans lack. Its name is its path segment. */
public enum SvixFeature implements ExternallyNamed {
  TRANSFORMATION("transformation"),
  OAUTH("oauth"),
  MTLS("mtls"),
  CA("ca"),
  DESTINATION("destination"),
  INTEGRATION("integration"),
  OPERATIONAL_WEBHOOK("operational-webhook");

  private final String externalName;

  SvixFeature(String externalName) {
    this.externalName = externalName;
  }

  /** Parses the values of {@code --assume-unused}. */
  public static Set<SvixFeature> parseNames(List<String> names) {
    var features = EnumSet.noneOf(SvixFeature.class);
    for (String name : names) {
      features.add(
          ExternallyNamed.findConstant(SvixFeature.class, name.strip().toLowerCase(Locale.ROOT))
              .orElseThrow(() ->
                  CommandException.ofUsageError(
                      "--assume-unused has \"%s\", which is not among %s."
                          .formatted(
                              name,
                              Stream.of(values()).map(SvixFeature::getExternalName).toList()))));
    }
    return features;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }
}
