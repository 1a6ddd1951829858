package dev.belay.server.web;

import dev.belay.internal.config.PortalConfig;
import dev.belay.server.http.Parameters;
import java.util.Optional;

/** Generates the style sheet that overrides the variables of console.css in the portal. */
final class BrandStyleSheet {
  private BrandStyleSheet() {}

  /**
   * Returns the style sheet for {@code config}. {@code query} has a link's overrides, under the
   * names that Svix's App Portal uses. An invalid override is ignored.
   */
  static String generate(PortalConfig config, Parameters query) {
    var css = new StringBuilder(":root {\n");
    Optional<BrandColor> lightColor = findColor(config, query, "primaryColorLight");
    Optional<BrandColor> darkColor = findColor(config, query, "primaryColorDark");
    lightColor
        .or(() -> darkColor)
        .ifPresent(color -> css.append(formatColors(color, darkColor.orElse(color))));
    String fontFamily = query.getFirst("fontFamily");
    if (fontFamily.matches("[\\w -]{1,64}")) {
      css.append("  --brand-font: \"%s\";\n".formatted(fontFamily));
    }
    css.append("}\n");
    if (config.theme() != PortalConfig.Theme.AUTO) {
      css.append(
          ":root:not([data-theme]) { color-scheme: %s; }\n"
              .formatted(config.theme().getExternalName()));
    }
    return css.toString();
  }

  private static Optional<BrandColor> findColor(
      PortalConfig config, Parameters query, String parameterName) {
    return PortalConfig.parseColor(query.getFirst(parameterName))
        .or(() -> PortalConfig.parseColor(query.getFirst("primaryColor")))
        .or(() -> Optional.ofNullable(config.color()))
        .map(BrandColor::new);
  }

  private static String formatColors(BrandColor light, BrandColor dark) {
    return formatVariable(
            "accent",
            light.adjustForBackground(BrandColor.LIGHT_BACKGROUND),
            dark.adjustForBackground(BrandColor.DARK_BACKGROUND))
        + formatVariable("primary", light, dark)
        + formatVariable("primary-hover", light.computeHoverColor(), dark.computeHoverColor())
        + formatVariable("primary-text", light.chooseTextColor(), dark.chooseTextColor());
  }

  private static String formatVariable(String name, BrandColor light, BrandColor dark) {
    return "  --%s: light-dark(%s, %s);\n".formatted(name, light, dark);
  }
}
