package dev.belay.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * The default test configuration: one Stripe source and one destination, with listeners on
 * ephemeral loopback ports.
 */
public final class TestConfig {
  public static final String STRIPE_SECRET = "whsec_onlyForTestsStripe0123456789";
  public static final String ADMIN_TOKEN = "only-for-tests-admin-token";
  public static final String SEND_TOKEN = "only-for-tests-send-token";

  /**
   * The environment variables that the configuration references. Admin commands must work without
   * them.
   */
  public static final Map<String, String> ENV =
      Map.of("STRIPE_SECRET", STRIPE_SECRET, "SEND_TOKEN", SEND_TOKEN);

  private TestConfig() {}

  /**
   * Returns the configuration. {@code destinationSettings} are additional lines for the
   * destination, such as {@code retry: [1s]}.
   */
  public static String createYaml(RecordingHttpServer receiver, String... destinationSettings) {
    return """
    listen: 127.0.0.1:0
    admin:
      listen: 127.0.0.1:0
      token: %s
      send-token: ${SEND_TOKEN}
    sources:
      stripe:
        provider: stripe
        secret: ${STRIPE_SECRET}
        to: [shop]
    destinations:
      shop:
        url: %s
    %s\
    """
        .formatted(
            ADMIN_TOKEN, receiver.getUrl(), String.join("\n", destinationSettings).indent(4));
  }

  public static Path writeConfig(Path directory, String yaml) {
    try {
      return Files.writeString(directory.resolve("belay.yaml"), yaml);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
