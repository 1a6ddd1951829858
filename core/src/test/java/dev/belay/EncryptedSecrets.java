package dev.belay;

import static dev.belay.internal.config.DefinitionKind.SOURCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.definition.Definition;
import dev.belay.internal.definition.DefinitionKey;
import dev.belay.internal.definition.Precondition;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.TenantSettings;
import dev.belay.model.sending.Transformation;
import dev.belay.sending.EndpointOptionService;
import dev.belay.sending.EndpointService;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stores values in every encrypted column, and checks that a node can read all of them. */
final class EncryptedSecrets {
  private final List<String> endpointNames = new CopyOnWriteArrayList<>();
  private final List<String> otherNames = new CopyOnWriteArrayList<>();

  static EndpointService getEndpoints(Belay node) {
    return node.sending()
        .getEndpointService(
            node.sending().getTenantService().getOrCreateTenant(TenantSettings.of("acme")));
  }

  void storeEndpoint(Belay node, String name) {
    getEndpoints(node)
        .createEndpoint(
            null,
            EndpointSettings.of("https://hooks.example.com/in").withUid(name),
            null,
            Map.of("X-Name", name));
    endpointNames.add(name);
  }

  /**
   * Stores an endpoint with a transformation, a managed source and the response to an idempotency
   * key.
   */
  void storeOneOfEach(Belay node, String name) {
    storeEndpoint(node, name);
    getOptions(node)
        .updateTransformation(
            name, _ -> new Transformation(null, false, Map.of("name", name), null));
    node.getEngine()
        .getDefinitions()
        .getEditor()
        .putDefinition(
            new DefinitionKey(SOURCE, name),
            Map.of("provider", "none", "type", "/" + name),
            Precondition.NONE);
    assertThat(runOnce(node, name, name)).isEqualTo(name);
    otherNames.add(name);
  }

  void assertReadable(Belay node) {
    assertThat(node.sending().getMasterKeyError()).isEmpty();
    EndpointService endpoints = getEndpoints(node);
    for (String name : endpointNames) {
      assertThat(endpoints.hasExactHeaders(name, Map.of("X-Name", name))).as(name).isTrue();
    }
    for (String name : otherNames) {
      assertThat(getOptions(node).getTransformation(name).variables()).containsEntry("name", name);
      assertThat(findSource(node, name).settings()).containsEntry("type", "/" + name);
      assertThat(runOnce(node, name, "a second response")).isEqualTo(name);
    }
  }

  static Definition findSource(Belay node, String name) {
    return node.getEngine()
        .getDefinitions()
        .findDefinition(new DefinitionKey(SOURCE, name))
        .orElseThrow();
  }

  static String runOnce(Belay node, String idempotencyKey, String response) {
    return new String(
        node.getEngine()
            .getSending()
            .getIdempotencyService()
            .tryRunOnce("test", idempotencyKey, () -> response.getBytes(UTF_8))
            .orElseThrow(),
        UTF_8);
  }

  private static EndpointOptionService getOptions(Belay node) {
    return node.sending()
        .getEndpointOptionService(
            node.sending().getTenantService().getOrCreateTenant(TenantSettings.of("acme")));
  }
}
