package dev.belay.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Response;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The response that a page handler returns. */
public sealed interface PageResponse {
  /**
   * A template under {@code src/main/jte}, and its parameters.
   *
   * @param repeatResponse see {@link #withRepeatResponse}
   */
  record Page(
      int status,
      String template,
      Map<String, @Nullable Object> parameters,
      @Nullable Redirect repeatResponse)
      implements PageResponse {
    private static final TemplateEngine TEMPLATE_ENGINE =
        TemplateEngine.createPrecompiled(ContentType.Html);

    public Page(int status, String template, Map<String, @Nullable Object> parameters) {
      this(status, template, parameters, null);
    }

    /**
     * Returns a page that may show a secret, because it is sent only once and is not stored. A
     * repeated submission of its form gets {@code redirect}.
     */
    public Page withRepeatResponse(Redirect redirect) {
      return new Page(status, template, parameters, redirect);
    }

    public Page with(String name, @Nullable Object value) {
      var newParameters = new HashMap<String, @Nullable Object>(parameters);
      newParameters.put(name, value);
      return new Page(status, template, newParameters, repeatResponse);
    }

    public Page withStatus(int newStatus) {
      return new Page(newStatus, template, parameters, repeatResponse);
    }

    /** Returns this page with the message and the status of {@code exception}. */
    public Page withError(RuntimeException exception) {
      HttpStatusException error = HttpStatusException.from(exception, template);
      return withStatus(error.getStatus()).with("errorMessage", error.getMessage());
    }

    Html render() {
      var html = new StringOutput();
      TEMPLATE_ENGINE.render(template + ".jte", parameters, html);
      return new Html(status, html.toString());
    }
  }

  /**
   * The response to a form that changed nothing. It is not stored, so it may repeat the form's
   * secrets, and the form may be submitted again.
   */
  record Unsaved(Page page) implements PageResponse {}

  /** A page that is already rendered. */
  record Html(int status, String text) implements PageResponse {}

  record Redirect(String location) implements PageResponse {}

  /** A response that is not a page, such as a download. */
  record Raw(Response response) implements PageResponse {}

  static Page ofTemplate(String template) {
    return new Page(200, template, Map.of());
  }

  default Response toResponse() {
    return switch (this) {
      case Page page -> page.render().toResponse();
      case Unsaved(Page page) -> page.toResponse();
      case Html(int status, String text) ->
          Response.of(status, "text/html; charset=utf-8", text.getBytes(UTF_8));
      case Redirect(String location) -> Response.ofStatus(303).withHeader("Location", location);
      case Raw(Response response) -> response;
    };
  }
}
