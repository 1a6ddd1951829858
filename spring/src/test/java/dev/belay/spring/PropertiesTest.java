package dev.belay.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.crypto.Secret;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import tools.jackson.databind.json.JsonMapper;

class PropertiesTest {
  private final ConfigurableEnvironment environment = new AbstractEnvironment() {};

  /** Adds a property source with lower precedence than the existing ones. */
  private void addYamlSource(String text) throws IOException {
    new YamlPropertySourceLoader()
        .load(text, new ByteArrayResource(text.getBytes(UTF_8)))
        .forEach(environment.getPropertySources()::addLast);
  }

  private void addEnvironmentVariables(Map<String, Object> variables) {
    environment
        .getPropertySources()
        .addLast(new SystemEnvironmentPropertySource("systemEnvironment", variables));
  }

  private void assertTree(String expectedJson) {
    ConfigurationPropertySources.attach(environment);
    var errors = new ArrayList<String>();
    Map<String, Object> tree = PropertyTreeReader.read(environment, List.of("order-sync"), errors);
    assertThat(errors).isEmpty();
    assertThat(tree).isEqualTo(JsonMapper.shared().readValue(expectedJson, Map.class));
  }

  @Test
  void filterAndTransformKeepTheirCode() throws IOException {
    addEnvironmentVariables(
        Map.of("BELAY_DESTINATIONS_A_TRANSFORM_REMOVE", "/a,/b/*/c", "TOKEN", "t"));
    addYamlSource(
        """
        belay.destinations.a:
          filter: body.a in ['x', '${y}']
          transform:
            code: "`${x}, ${a.b ? 1 : 2}`"
            env: {maxAge: "${TOKEN}", to: "a,b"}
        """);
    assertTree(
        """
        {"destinations": {"a": {
           "filter": "body.a in ['x', '${y}']",
           "transform": {
             "remove": ["/a", "/b/*/c"], "code": "`${x}, ${a.b ? 1 : 2}`", "env": {"maxAge": "t", "to": "a,b"}}}}}
        """);
  }

  @Test
  void masterKeysComeFromListOrVariable() throws IOException {
    String newKey = "/+" + "A".repeat(41) + "=";
    String oldKey = "A".repeat(43) + "=";
    addYamlSource("belay.master-key: ['%s', '%s']".formatted(newKey, oldKey));
    ConfigurationPropertySources.attach(environment);
    assertThat(readMasterKeys()).containsExactly(newKey, oldKey);

    environment
        .getPropertySources()
        .addFirst(
            new SystemEnvironmentPropertySource(
                "systemEnvironment", Map.of("BELAY_MASTER_KEY", oldKey + "," + newKey)));
    ConfigurationPropertySources.attach(environment);
    assertThat(readMasterKeys()).containsExactly(oldKey, newKey);
  }

  private List<String> readMasterKeys() {
    Map<String, Object> tree = PropertyTreeReader.read(environment, List.of(), new ArrayList<>());
    return ConfigReader.read(ConfigNode.of(tree)).masterKeys().stream()
        .map(Secret::reveal)
        .toList();
  }

  @Test
  void yamlStructureIsPreserved() throws IOException {
    addYamlSource(
        """
        belay:
          sources:
            My_Shop: {secret: [new, "old,older"], tolerance: off, maxBody: 1KB}
            "[eu.shop]": {to: [a]}
          destinations:
            a:
              retry: []
              headers: {X-Api.Key: k, max_age: 5, X-Test: false}
              ordered:
                transitions:
                  order.created: [order.paid, orders/cancelled]
                  "[order.paid]": [done]
                  orders/cancelled: []
        """);
    assertTree(
        """
        {"sources": {
           "My_Shop": {"secret": ["new", "old,older"], "tolerance": "off", "max-body": "1KB"},
           "eu.shop": {"to": ["a"]}},
         "destinations": {"a": {
           "retry": [],
           "headers": {"X-Api.Key": "k", "max_age": "5", "X-Test": "false"},
           "ordered": {"transitions": {
             "order.created": ["order.paid", "orders/cancelled"], "order.paid": ["done"], "orders/cancelled": []}}}}}
        """);
  }

  @Test
  void userChosenKeysKeepSpellingAndDots() throws IOException {
    addYamlSource(
        """
        belay.sources.s.handshakes:
        - {when: {"query:hub.mode": subscribe}, answer: {json: {maxAge: a}}}
        belay.destinations.d.headers: {to: "a,b"}
        """);
    assertTree(
        """
        {"sources": {"s": {"handshakes": [
           {"when": {"query:hub.mode": "subscribe"}, "answer": {"json": {"maxAge": "a"}}}]}},
         "destinations": {"d": {"headers": {"to": "a,b"}}}}
        """);
  }

  @Test
  void falseInUserKeyedMapStaysFalse() throws IOException {
    addYamlSource("belay.sources.s.handshakes: [{when: {/live: false}, unsigned: false}]");
    assertTree(
        """
        {"sources": {"s": {"handshakes": [{"when": {"/live": "false"}, "unsigned": "off"}]}}}
        """);
  }

  @Test
  void headerAndTypeListsAreSplitAtCommas() {
    addEnvironmentVariables(
        Map.of(
            "BELAY_SOURCES_S_KEEP_HEADERS",
            "a,b",
            "BELAY_SOURCES_S_REMOVE_HEADERS",
            "c,d",
            "BELAY_SOURCES_S_SYNCHRONOUS_TYPES",
            "e,f",
            "BELAY_DESTINATIONS_D_FORWARD_HEADERS",
            "g,h"));
    assertTree(
        """
        {"sources": {"s": {
           "keep-headers": ["a", "b"], "remove-headers": ["c", "d"], "synchronous-types": ["e", "f"]}},
         "destinations": {"d": {"forward-headers": ["g", "h"]}}}
        """);
  }

  @Test
  void higherPrecedenceSourceOverridesKeysAndReplacesLists() throws IOException {
    environment
        .getPropertySources()
        .addLast(new MapPropertySource("arguments", Map.of("belay.sources.s.to", "a,b")));
    addYamlSource("belay.sources.s.secret: [new]");
    addYamlSource(
        "belay.sources.s: {provider: hmac, secret: ['${UNSET}', revoked], to: [x, y, z]}");
    assertTree(
        """
        {"sources": {"s": {"provider": "hmac", "secret": ["new"], "to": ["a", "b"]}}}
        """);
  }

  @Test
  void knownVariablesOverrideOrAddKeysAndUnknownOnesAreIgnored() throws IOException {
    addEnvironmentVariables(
        Map.of(
            "BELAY_SOURCES_MY_SHOP_SECRET", "a,${b}\\${c",
            "BELAY_SOURCES_MYSHOP_MAX_BODY", "2MB",
            "BELAY_SOURCES_NEW_TO_1", "b",
            "BELAY_SOURCES_NEW_TO_0", "a",
            "BELAY_DESTINATIONS_ORDERSYNC_ORDERED_ONDEAD", "continue",
            "BELAY_DEDUPE_WINDOW", "1d",
            "BELAY_SERVICE_HOST", "set by Kubernetes",
            "BELAY_DATABASE_URL", "the user's own"));
    addYamlSource("belay.sources.my-shop: {provider: hmac, secret: old}");
    assertTree(
        """
        {"dedupe-window": "1d",
         "sources": {
           "my-shop": {"provider": "hmac", "secret": "a,${b}\\\\${c", "max-body": "2MB"},
           "new": {"to": ["a", "b"]}},
         "destinations": {"order-sync": {"ordered": {"on-dead": "continue"}}}}
        """);
  }

  @Test
  void placeholdersAreResolvedButNotInsideVariableValues() throws IOException {
    addEnvironmentVariables(Map.of("TOKEN", "p$ss,${word}: #"));
    addYamlSource(
        """
        alias: ${TOKEN}
        belay.sources.s: {secret: "${alias}", provider: "${PROVIDER:hmac}", signed: "{timestamp}.{body}"}
        """);
    assertTree(
        """
        {"sources": {"s": {"secret": "p$ss,${word}: #", "provider": "hmac", "signed": "{timestamp}.{body}"}}}
        """);
  }

  @Test
  void allErrorsAreReportedWithoutSecrets() throws IOException {
    addYamlSource(
        """
        belay:
          listen: 80
          path: /
          sources:
            a: {secret: 0123}
            b: {secret: "hush${UNSET}"}
            c: stripe
        """);
    assertThatThrownBy(() -> BelayProperties.read(environment, List.of()))
        .hasMessageContainingAll(
            "belay.listen is only for",
            "belay.path must be",
            "belay.sources.a.secret must be in quotes",
            "belay.sources.b.secret needs ${UNSET}",
            "belay.sources.c must be a map")
        .hasMessageNotContaining("hush");
  }
}
