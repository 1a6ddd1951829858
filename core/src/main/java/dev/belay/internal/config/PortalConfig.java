package dev.belay.internal.config;

import dev.belay.model.ExternallyNamed;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings under {@code outbound.portal}.
 *
 * @param name the platform's name, or null to show only the tenant's
 * @param color the primary color as {@code 0xRRGGBB}, or null for the default
 * @param embedOrigins the origins that may frame the portal, as Content Security Policy sources
 */
public record PortalConfig(
    @Nullable String name,
    @Nullable Logo logo,
    @Nullable Integer color,
    Theme theme,
    List<String> embedOrigins) {
  public static final PortalConfig DEFAULT =
      new PortalConfig(null, null, null, Theme.AUTO, List.of());

  /** An image at {@code url}, whose origin is {@code origin}. */
  public record Logo(String url, String origin) {}

  /** The color scheme of a page whose link selects none. */
  public enum Theme implements ExternallyNamed {
    /** The browser's preference. */
    AUTO("auto"),
    LIGHT("light"),
    DARK("dark");

    private final String externalName;

    Theme(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /** Parses {@code RRGGBB} or {@code RGB} in hexadecimal, with an optional leading {@code #}. */
  public static Optional<Integer> parseColor(String text) {
    String digits = text.strip().replaceFirst("^#", "");
    return Optional.of(digits.length() == 3 ? digits.replaceAll("\\p{XDigit}", "$0$0") : digits)
        .filter(hex -> hex.matches("\\p{XDigit}{6}"))
        .map(hex -> Integer.parseInt(hex, 16));
  }
}
