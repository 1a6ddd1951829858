package dev.belay.server.portal;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.tenant.ExamplePayloads;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.Transformation;
import dev.belay.sending.EndpointOptionService;
import dev.belay.sending.PortalReader;
import dev.belay.sending.SendingService;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.HighlightedBody;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The portal's editor of an endpoint's transformation. */
record TransformationPages(SendingService sending) {
  private static final String VARIABLE = "variable";

  private static final String DEFAULT_CODE =
      """
      function handler(webhook) {
        // Change webhook.payload here.
        return webhook;
      }
      """;

  /** Shows the stored transformation, with a sample of the type in the parameter {@code type}. */
  PageResponse.Page showEditor(PageRequestContext request) {
    PortalReader reader = sending.createPortalReader(request.getPortalAccess());
    Endpoint endpoint = reader.getEndpoint(request.getPathParameter("endpoint"));
    Transformation stored = getOptions(request).getTransformation(endpoint.id());
    List<String> types = EventTypeChoices.of(reader, endpoint.settings()).listSubscribedNames();
    String type =
        Objects.requireNonNullElse(
            request.findParameter("type"), types.isEmpty() ? "test" : types.getFirst());
    return PageResponse.ofTemplate("portal/transformation")
        .with("endpoint", endpoint)
        .with("stored", stored)
        .with("version", computeVersion(stored))
        .with("code", Objects.requireNonNullElse(stored.code(), DEFAULT_CODE))
        .with("enabled", stored.enabled() || stored.code() == null)
        .with("variables", NameValueRows.of(stored.variables()))
        .with("types", types)
        .with("type", type)
        .with("payload", createSamplePayload(reader, type));
  }

  PageResponse runTest(PageRequestContext request) {
    Transformation stored = getOptions(request).getTransformation(getReference(request));
    PageResponse.Page page = showDraft(request, stored);
    try {
      return new PageResponse.Unsaved(
          page.with(
              "result",
              BlockingExecutor.callWithoutPermit(() ->
                  getOptions(request)
                      .simulateTransformation(
                          getReference(request),
                          request.getMultilineParameter("code"),
                          readVariables(request, stored),
                          NewMessage.json(
                              request.getParameter("type"),
                              request.getMultilineParameter("payload"))))));
    } catch (OperationException exception) {
      return new PageResponse.Unsaved(page.withError(exception).with("isTestRejected", true));
    }
  }

  PageResponse saveTransformation(PageRequestContext request) {
    String id =
        sending
            .createPortalReader(request.getPortalAccess())
            .getEndpoint(getReference(request))
            .id();
    try {
      BlockingExecutor.callWithoutPermit(() -> {
        getOptions(request).updateTransformation(id, stored -> applyForm(request, stored));
        return true;
      });
      return FlashMessage.ENDPOINT_SAVED.redirectTo(PageUrls.forEndpoint(id) + "/transformation");
    } catch (OperationException exception) {
      Transformation stored = getOptions(request).getTransformation(id);
      PageResponse.Page page = showDraft(request, stored).withError(exception);
      return exception.getKind() == OperationException.Kind.CONFLICT
          ? page.with("hasConflict", true).with("version", computeVersion(stored))
          : page;
    }
  }

  private static Transformation applyForm(PageRequestContext request, Transformation stored) {
    if (!computeVersion(stored).equals(request.getParameter("version"))) {
      throw OperationException.conflict(
          "Not saved: someone else changed the transformation after you opened it. Your input is kept, and saving again replaces theirs.");
    }
    String code = request.getMultilineParameter("code");
    return new Transformation(
        code.isBlank() ? null : code,
        request.isChecked("enabled") && !code.isBlank(),
        readVariables(request, stored),
        null);
  }

  private PageResponse.Page showDraft(PageRequestContext request, Transformation stored) {
    return showEditor(request)
        .with("version", request.getParameter("version"))
        .with("code", request.getMultilineParameter("code"))
        .with("enabled", request.isChecked("enabled"))
        .with("variables", readVariableRows(request, stored))
        .with("payload", request.getMultilineParameter("payload"));
  }

  private static NameValueRows readVariableRows(PageRequestContext request, Transformation stored) {
    return NameValueRows.read(request, VARIABLE, NameValueRows.of(stored.variables()));
  }

  private static Map<String, String> readVariables(
      PageRequestContext request, Transformation stored) {
    return readVariableRows(request, stored).toMap(VARIABLE, stored.variables());
  }

  /** Returns the type's first example, indented, or an empty object if it is not in the catalog. */
  private static String createSamplePayload(PortalReader reader, String type) {
    try {
      return HighlightedBody.ofResponseBody(
              ExamplePayloads.createPayload(reader.getEventType(type), 0))
          .segments()
          .stream()
          .map(HighlightedBody.Segment::text)
          .collect(Collectors.joining());
    } catch (OperationException exception) {
      if (exception.getKind() != OperationException.Kind.NOT_FOUND) {
        throw exception;
      }
      return "{}";
    }
  }

  private static String computeVersion(Transformation transformation) {
    byte[] digest =
        Sha256.hashStrings(
            Objects.requireNonNullElse(transformation.code(), ""),
            String.valueOf(transformation.enabled()),
            NameValueRows.of(transformation.variables()).computeVersion());
    return HexFormat.of().formatHex(digest, 0, 16);
  }

  private static String getReference(PageRequestContext request) {
    return request.getPathParameter("endpoint");
  }

  private EndpointOptionService getOptions(PageRequestContext request) {
    return sending.getEndpointOptionService(request.getPortalAccess().tenant());
  }
}
