package dev.belay.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DestinationRenameCheckTest {
  private static final String SHOP_YAML =
      "shop: {url: 'http://localhost/a', ordered: true, spread: 2}";
  private static final String STORE_YAML = "store: {url: 'http://localhost/b', ordered: true}";

  private static EngineConfig parseConfiguration(String to, String... destinations) {
    String yaml =
        "sources: {in: {provider: none, to: [%s]}}\ndestinations: {%s}"
            .formatted(to, String.join(", ", destinations));
    return ConfigReader.read(yaml, Path.of("belay.yaml"), Map.of());
  }

  private static List<String> findErrors(EngineConfig before, EngineConfig after) {
    return DestinationRenameCheck.findErrors(
        before.sources(), before.destinations(), after.sources(), after.destinations());
  }

  @Test
  void renamingOrderedDestinationIsRejectedWithSteps() {
    assertThat(
            findErrors(
                parseConfiguration("shop", SHOP_YAML), parseConfiguration("store", STORE_YAML)))
        .singleElement()
        .asString()
        .contains("destinations.shop is ordered", "belay pause store", "belay resume store");
  }

  @Test
  void suggestedRenameStepsAreAccepted() {
    List<EngineConfig> steps =
        List.of(
            parseConfiguration("shop", SHOP_YAML),
            parseConfiguration("shop", SHOP_YAML, STORE_YAML),
            parseConfiguration("store", SHOP_YAML, STORE_YAML),
            parseConfiguration("store", STORE_YAML));
    for (int i = 1; i < steps.size(); i++) {
      assertThat(findErrors(steps.get(i - 1), steps.get(i))).isEmpty();
    }
  }

  @Test
  void removalSpreadChangeAndUnorderedRenameAreAccepted() {
    assertThat(
            findErrors(
                parseConfiguration("shop, store", SHOP_YAML, STORE_YAML),
                parseConfiguration("store", STORE_YAML)))
        .isEmpty();
    assertThat(
            findErrors(
                parseConfiguration("shop", SHOP_YAML),
                parseConfiguration("shop", SHOP_YAML.replace("2", "1"))))
        .isEmpty();
    assertThat(
            findErrors(
                parseConfiguration("shop", SHOP_YAML.replace("true", "false")),
                parseConfiguration("store", STORE_YAML)))
        .isEmpty();
  }
}
