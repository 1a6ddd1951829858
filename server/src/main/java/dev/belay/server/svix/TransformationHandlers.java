package dev.belay.server.svix;

import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.Transformation;
import dev.belay.model.sending.TransformationResult;
import dev.belay.sending.EndpointOptionService;
import dev.belay.server.http.BlockingExecutor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Handles the routes for endpoints' transformations. A request that waits for a script delays no
 * other.
 */
final class TransformationHandlers {
  record TransformationOut(
      @Nullable String code,
      boolean enabled,
      Map<String, String> variables,
      @Nullable Instant updatedAt) {}

  record SimulationOut(
      String url,
      String method,
      Map<String, String> headers,
      String payload,
      boolean cancel,
      List<String> console) {}

  private TransformationHandlers() {}

  static SendingResponse getTransformation(SendingRequest request) {
    Transformation transformation =
        request.loadOptionService().getTransformation(request.getPathParameter("ep"));
    return SendingResponse.of(
        200,
        new TransformationOut(
            transformation.code(),
            transformation.enabled(),
            transformation.variables(),
            transformation.updatedAt()));
  }

  static SendingResponse patchTransformation(SendingRequest request) {
    EndpointOptionService options = request.loadOptionService();
    JsonFields fields = request.parseBody();
    return BlockingExecutor.callWithoutPermit(() -> {
      options.updateTransformation(
          request.getPathParameter("ep"),
          current ->
              new Transformation(
                  fields.getString("code", current.code()),
                  fields.getBoolean("enabled", current.enabled()),
                  fields.getStringMap("variables", current.variables()),
                  null));
      return SendingResponse.NO_CONTENT;
    });
  }

  static SendingResponse simulateTransformation(SendingRequest request) {
    EndpointOptionService options = request.loadOptionService();
    NewMessage message = PublishRequestParser.parse(request.apiRequest().body()).toMessage();
    JsonFields fields = request.parseBody();
    String code = fields.requireString("code");
    Map<String, String> variables =
        fields.hasValue("variables") ? fields.getStringMap("variables", Map.of()) : null;
    TransformationResult result =
        BlockingExecutor.callWithoutPermit(() ->
            options.simulateTransformation(
                request.getPathParameter("ep"), code, variables, message));
    if (result.error() != null) {
      throw fields.createInvalidFieldException(
          "code", "failed: " + result.error().replaceFirst("^transform: ", ""));
    }
    return SendingResponse.of(
        200,
        new SimulationOut(
            result.url(),
            result.method(),
            result.headers(),
            result.body(),
            result.cancelled(),
            result.logLines()));
  }
}
