package dev.belay.server.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.belay.internal.config.PortalConfig;
import dev.belay.server.http.Parameters;
import java.util.List;
import org.junit.jupiter.api.Test;

class BrandStyleSheetTest {
  private static final PortalConfig CONFIG =
      new PortalConfig(null, null, 0x112233, PortalConfig.Theme.AUTO, List.of());

  @Test
  void contrastRatioFollowsWcag() {
    assertThat(BrandColor.BLACK.computeContrast(BrandColor.WHITE)).isCloseTo(21, within(0.001));
    assertThat(new BrandColor(0x767676).computeContrast(BrandColor.WHITE))
        .isCloseTo(4.54, within(0.005));
  }

  @Test
  void everyThreeDigitColorKeepsTextContrast() {
    for (int digits = 0; digits <= 0xfff; digits++) {
      var color = new BrandColor(PortalConfig.parseColor("%03x".formatted(digits)).orElseThrow());
      for (BrandColor background :
          List.of(BrandColor.LIGHT_BACKGROUND, BrandColor.DARK_BACKGROUND)) {
        assertThat(color.adjustForBackground(background).computeContrast(background))
            .isGreaterThanOrEqualTo(4.5);
      }
      for (BrandColor button : List.of(color, color.computeHoverColor())) {
        assertThat(color.chooseTextColor().computeContrast(button)).isGreaterThanOrEqualTo(4.5);
      }
    }
  }

  @Test
  void linkOverridesConfiguredColorOfOneTheme() {
    assertThat(BrandStyleSheet.generate(CONFIG, Parameters.decode("primaryColorDark=28bb93")))
        .contains("--primary: light-dark(#112233, #28bb93)");
  }

  @Test
  void invalidOverridesAreIgnored() {
    assertThat(
            BrandStyleSheet.generate(
                CONFIG, Parameters.decode("primaryColor=red;}&fontFamily=a%22;color:red")))
        .isEqualTo(BrandStyleSheet.generate(CONFIG, Parameters.decode("")));
  }
}
