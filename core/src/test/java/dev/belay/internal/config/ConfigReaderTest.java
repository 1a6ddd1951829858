package dev.belay.internal.config;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belay.config.ConfigException;
import dev.belay.internal.config.destination.DestinationTypes;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.signing.HmacSigningKey;
import dev.belay.model.Headers;
import dev.belay.model.Rate;
import dev.belay.spi.Destination;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.RetryPolicy;
import dev.belay.spi.StageGraph;
import dev.belay.spi.TypeFilter;
import dev.belay.spi.VersionSelector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigReaderTest {
  private static final Path FILE = Path.of("etc", "belay.yaml");
  private static final String SIGNING_SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

  private static EngineConfig readConfig(String yaml) {
    return ConfigReader.read(
        yaml, FILE, Map.of("SIGNING", SIGNING_SECRET, "TOKEN", "hunter2-admin-token"));
  }

  private static List<String> collectErrors(String yaml) {
    return catchThrowableOfType(ConfigException.class, () -> readConfig(yaml)).getErrors().stream()
        .map(error -> error.substring(FILE.toString().length() + 1))
        .toList();
  }

  @Test
  void emptyFileUsesDefaults() {
    assertThat(readConfig(""))
        .isEqualTo(
            new EngineConfig(
                new DatabaseLocation.Sqlite(Path.of("etc", "data").toAbsolutePath()),
                NodeRole.ALL,
                List.of(),
                ofDays(30),
                ofDays(400),
                ofDays(35),
                List.of(),
                null,
                Map.of(),
                Map.of(),
                OutboundConfig.DEFAULT,
                MonitoringReader.read(ConfigNode.of(Map.of()), DestinationTypes.load())));
    assertThat(
            readConfig("destinations: {shop: {url: http://localhost:3000}}")
                .destinations()
                .get("shop"))
        .isEqualTo(
            new Destination(
                "shop",
                HttpTarget.of("http://localhost:3000/"),
                TypeFilter.ALL,
                ofSeconds(15),
                8,
                RetryPolicy.DEFAULT,
                null,
                null));
  }

  @Test
  void settingsAreParsedAndToStringOmitsSecrets() {
    EngineConfig config =
        readConfig(
            """
            database: ../db
            master-key: hunter2AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
            retention: 2h
            dedupe-window: 1d
            trusted-proxies: [10.0.0.0/8, "::1"]
            sources:
              carrier: {provider: none, to: tracking}
            destinations:
              tracking:
                url: https://app.test/hooks?key=hunter2
                secret: [${SIGNING}]
                headers: {Authorization: "Bearer ${TOKEN}"}
                types: shipment.*
                timeout: 250ms
                concurrency: 64
                retry: []
                max-age: 1h
                give-up-on: 404
                rate: 50/s
                ordered:
                  version: /event/sequence
                  stages: [created, delivered]
                  wait: 5s
                  stale: skip
                  on-dead: continue
            """);

    assertThat(config.database())
        .isEqualTo(new DatabaseLocation.Sqlite(Path.of("db").toAbsolutePath()));
    assertThat(config.masterKeys()).hasSize(1);
    assertThat(List.of(config.retention(), config.dedupeWindow()))
        .containsExactly(ofHours(2), ofDays(1));
    assertThat(config.trustedProxies()).containsExactly("10.0.0.0/8", "::1");
    assertThat(config.sources().get("carrier").destinationNames()).containsExactly("tracking");
    assertThat(config.destinations().get("tracking"))
        .isEqualTo(
            new Destination(
                "tracking",
                new HttpTarget(
                    HttpUrl.parse("https://app.test/hooks?key=hunter2"),
                    Headers.of("Authorization", "Bearer hunter2-admin-token"),
                    List.of(HmacSigningKey.parse(SIGNING_SECRET).orElseThrow())),
                new TypeFilter(List.of("shipment.*")),
                ofMillis(250),
                64,
                new RetryPolicy(List.of(), ofHours(1), Set.of(404)),
                new Rate(50, ofSeconds(1)),
                new OrderingPolicy(
                    new VersionSelector(List.of("/event/sequence")),
                    StageGraph.ofSequence(List.of("created", "delivered")),
                    ofSeconds(5),
                    OrderingPolicy.OnStale.SKIP,
                    OrderingPolicy.OnDead.CONTINUE)));
    assertThat(config.toString()).doesNotContain("hunter2", SIGNING_SECRET);
  }

  @Test
  void orderedAcceptsBoolean() {
    String yaml =
        "destinations: {a: {url: http://a, ordered: true}, b: {url: http://b, ordered: false}}";
    assertThat(readConfig(yaml).destinations().values())
        .extracting(Destination::ordering)
        .containsExactly(OrderingPolicy.ofArrivalOrder(OrderingPolicy.OnDead.HOLD), null);
  }

  @Test
  void allErrorsAreReportedInFileOrder() {
    assertThat(
            collectErrors(
                """
                sources:
                  stripe:
                    provider: none
                    to: [shpo]
                destinations:
                  shop:
                    max_age: 1d
                    timeout: 15
                retension: 1d
                """))
        .containsExactly(
            "4: sources.stripe.to names \"shpo\", which is not a destination. Did you mean \"shop\"?",
            "6: destinations.shop.url is missing. Set it to the receiver's URL, such as http://localhost:3000/webhooks.",
            "7: destinations.shop.max_age is not a known key. Did you mean \"max-age\"?",
            "8: destinations.shop.timeout must be a whole number and a unit, such as 250ms, 5s, 1m, 2h or 30d.",
            "9: retension is not a known key. Did you mean \"retention\"?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          database: app:hunter2@db:5432/belay         => must be a directory, or a URL such as postgres://
          database: host=db password=hunter2          => must be a directory, or a URL such as postgres://
          database: mysql://app:hunter2@db/belay      => must be a directory, or a URL such as postgres://
          master-key: hunter2                         => must be 32 bytes in base64
          retention: 0d                               => retention must be from 1ms
          trusted-proxies: [10.1]                     => must be an IP address or a range
          trusted-proxies: [10.0.0.0/33]              => must be an IP address or a range
          destinations: [shop]                        => destinations must be a map
          destinations: {a/b: {url: http://a}}        => is not a valid name
          destinations: {a: http://app:hunter2@a}     => destinations.a must be a map
          destinations: {a: {url: app:hunter2@a}}     => must start with http:// or https://
          destinations: {a: {url: http://u:hunter2/x@a}} => write / as %2F
          - listen                                    => the configuration must be a map
          """)
  void invalidTopLevelSettingReportsOneError(String yaml, String expectedError) {
    assertThat(collectErrors(yaml))
        .singleElement()
        .asString()
        .contains(expectedError)
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          secret: whsec_hunter2!                      => must be whsec_ and then base64
          secret: []                                  => is empty
          types: []                                   => is empty
          types: a, b                                 => or a list in brackets
          concurrency: 0                              => from 1 to 4096
          give-up-on: [200]                           => from 300 to 599
          rate: 0/s                                   => a rate above zero
          headers: {Content-Length: 1}                => Belay sets itself
          headers: {belay-id: x}                      => Belay sets itself
          headers: {A: 1, a: 2}                       => set twice
          headers: {A: "hunter2\\r\\nB: 1"}           => must be one line
          headers: {Authorization:Bearer hunter2}     => not a valid header name
          headers: {Authorization Bearer hunter2}     => not a valid header name
          ordered: sometimes                          => true, false, or a map
          ordered: {version: /v}                      => ordered.stale is missing
          ordered: {version: v, stale: skip}          => is not a selector
          retry: 3                                    => must list the delays between attempts
          ordered: {version: /v, stale: drop}         => one of skip, dead, deliver
          ordered: {stages: [a], stale: skip}         => two event types or more
          ordered: {stages: [a, b, a], stale: skip}   => has a cycle
          ordered: {stages: [a, b.*], stale: skip}    => exact event types
          ordered: {transitions: {a: b, b: c, c: a}, stale: dead} => has a cycle
          ordered: {stages: [a, b], transitions: {a: b}, stale: dead} => cannot be combined with stages
          """)
  void invalidDestinationSettingReportsOneError(String line, String expectedError) {
    assertThat(collectErrors("destinations:\n  shop:\n    url: http://localhost\n    " + line))
        .singleElement()
        .asString()
        .startsWith("4: destinations.shop.")
        .contains(expectedError)
        .doesNotContain("hunter2");
  }

  @Test
  void partialReadIgnoresUnsetVariablesInOtherSections(@TempDir Path directory) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("belay.yaml"),
            """
            sources:
              open: {provider: none, to: shop}
              stripe: {provider: stripe, secret: ${UNSET}, to: shop}
            destinations:
              shop: {url: ${UNSET}}
            """);

    assertThat(ConfigReader.readSource(file, Map.of(), "open").name()).isEqualTo("open");
    assertThatThrownBy(() -> ConfigReader.readSource(file, Map.of(), "strpe"))
        .hasMessageContaining("Did you mean \"stripe\"?");
  }
}
