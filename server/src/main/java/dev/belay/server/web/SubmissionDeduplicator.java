package dev.belay.server.web;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.tenant.FormSubmissionStore;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs each form submission once, and returns the first response for a repeated submission. Its
 * methods block.
 */
public record SubmissionDeduplicator(WebApp webApp, FormSubmissionStore submissions) {
  /**
   * The path prefix of the page that waits for a slow first submission. The submission's id follows
   * it.
   */
  public static final String RESULT_PATH = "/submissions/";

  private static final int MAX_POLLS = 100;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(30);

  /**
   * The stored response to the first submission of a form. {@code content} is the redirect location
   * if {@code status} is 303, and otherwise the HTML.
   */
  @JsonAutoDetect(getterVisibility = Visibility.NONE, isGetterVisibility = Visibility.NONE)
  record Result(
      @JsonProperty("bodyDigest") String bodyDigest,
      @JsonProperty("status") int status,
      @JsonProperty("content") String content) {
    PageResponse toResponse() {
      return status == 303
          ? new PageResponse.Redirect(content)
          : new PageResponse.Html(status, content);
    }
  }

  /**
   * Calls {@code handler} unless the form with {@code token} was already posted to {@code path}.
   */
  PageResponse runOnce(
      FormToken token,
      String path,
      String body,
      @Nullable String selector,
      Supplier<PageResponse> handler) {
    String submissionId = computeDigest(token.nonce(), path);
    String bodyDigest = computeDigest(body);
    return BlockingExecutor.pollUntilPresent(
            MAX_POLLS,
            POLL_INTERVAL,
            () ->
                submissions.reserve(submissionId)
                    ? Optional.of(
                        runAndSaveResult(
                            submissionId,
                            bodyDigest,
                            () -> callHandlerOrCreateErrorPage(handler, path, selector)))
                    : findResult(submissionId)
                        .map(firstResult -> replayFirstResult(firstResult, bodyDigest)))
        .orElseGet(
            () -> new PageResponse.Redirect(webApp.getBasePath() + RESULT_PATH + submissionId));
  }

  PageResponse showResult(String submissionId) {
    return findResult(submissionId)
        .map(Result::toResponse)
        .orElseGet(() -> PageResponse.ofTemplate("submissionPending"));
  }

  private static PageResponse replayFirstResult(Result firstResult, String bodyDigest) {
    if (!firstResult.bodyDigest().equals(bodyDigest)) {
      throw new HttpStatusException(
          ErrorType.CONFLICT,
          "That form was already submitted with other values, so these were not applied. Reload its page to submit it again.");
    }
    return firstResult.toResponse();
  }

  private PageResponse runAndSaveResult(
      String submissionId, String bodyDigest, Supplier<PageResponse> handler) {
    PageResponse response = handler.get();
    if (response instanceof PageResponse.Unsaved) {
      submissions.release(submissionId);
      return response;
    }
    PageResponse repeatResponse =
        response instanceof PageResponse.Page page ? page.repeatResponse() : null;
    Result result = toResult(bodyDigest, Objects.requireNonNullElse(repeatResponse, response));
    if (result.status() / 100 == 4) {
      // A rejected form changed nothing, so it may be corrected and submitted again.
      submissions.release(submissionId);
    } else {
      // Also save a 5xx result, because the change may have been committed before the error.
      submissions.saveResult(submissionId, JsonMapper.shared().writeValueAsBytes(result));
    }
    return repeatResponse == null ? result.toResponse() : response;
  }

  private PageResponse callHandlerOrCreateErrorPage(
      Supplier<PageResponse> handler, String path, @Nullable String selector) {
    try {
      return handler.get();
    } catch (RuntimeException exception) {
      PageResponse.Page errorPage =
          ErrorPages.createPage(webApp, HttpStatusException.from(exception, path), selector);
      return errorPage.with("outcomeUnknown", errorPage.status() >= 500);
    }
  }

  private static Result toResult(String bodyDigest, PageResponse response) {
    return switch (response) {
      case PageResponse.Redirect(String location) -> new Result(bodyDigest, 303, location);
      case PageResponse.Page page -> new Result(bodyDigest, page.status(), page.render().text());
      default ->
          throw new IllegalArgumentException("A form handler must return a page or a redirect.");
    };
  }

  private Optional<Result> findResult(String submissionId) {
    return submissions
        .findResult(submissionId)
        .map(json -> JsonMapper.shared().readValue(json, Result.class));
  }

  private static String computeDigest(String... values) {
    return HexFormat.of().formatHex(Sha256.hashStrings(values), 0, 16);
  }
}
