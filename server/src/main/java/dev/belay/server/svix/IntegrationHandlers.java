package dev.belay.server.svix;

import dev.belay.model.sending.Integration;
import dev.belay.sending.IntegrationService;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Handles the routes for integrations and their keys. */
final class IntegrationHandlers {
  record IntegrationOut(
      String id, String name, List<String> featureFlags, Instant createdAt, Instant updatedAt) {
    static IntegrationOut of(Integration integration) {
      return new IntegrationOut(
          integration.id(),
          integration.name(),
          integration.featureFlags(),
          integration.createdAt(),
          integration.updatedAt());
    }
  }

  private IntegrationHandlers() {}

  static SendingResponse createIntegration(SendingRequest request) {
    IntegrationService integrations = loadService(request);
    JsonFields fields = request.parseBody();
    return SendingResponse.of(
        201,
        IntegrationOut.of(
            integrations.createIntegration(
                fields.requireString("name"), fields.getStringList("featureFlags", List.of()))));
  }

  static SendingResponse listIntegrations(SendingRequest request) {
    return request
        .parseQuery()
        .createPaginator(false)
        .respond(loadService(request)::listIntegrations, Integration::id, IntegrationOut::of);
  }

  static SendingResponse getIntegration(SendingRequest request) {
    return SendingResponse.of(
        200,
        IntegrationOut.of(loadService(request).getIntegration(request.getPathParameter("integ"))));
  }

  static SendingResponse updateIntegration(SendingRequest request) {
    IntegrationService integrations = loadService(request);
    JsonFields fields = request.parseBody();
    return SendingResponse.of(
        200,
        IntegrationOut.of(
            integrations.updateIntegration(
                request.getPathParameter("integ"),
                fields.requireString("name"),
                fields.getStringList("featureFlags", List.of()))));
  }

  static SendingResponse deleteIntegration(SendingRequest request) {
    loadService(request).deleteIntegration(request.getPathParameter("integ"));
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse rotateKey(SendingRequest request) {
    return SendingResponse.of(
        200, Map.of("key", loadService(request).rotateKey(request.getPathParameter("integ"))));
  }

  private static IntegrationService loadService(SendingRequest request) {
    return request.sending().getIntegrationService(request.loadTenant());
  }
}
