package dev.belay.internal.ingest.source;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.model.Answer;
import java.util.List;

/** Creates the responses to senders. An error response reveals nothing beyond its status. */
public final class IngressResponses {
  private IngressResponses() {}

  /**
   * Returns the 200 response. For a batch, it has the first item's id, and reports a duplicate only
   * if no item was new.
   */
  public static Answer createAcceptedResponse(List<AdmissionResult> results) {
    boolean allDuplicates = true;
    for (AdmissionResult result : results) {
      allDuplicates &= result.status() != AdmissionResult.Status.NEW;
    }
    String body =
        "{\"ok\":true,\"id\":\""
            + results.getFirst().eventId()
            + "\",\"duplicate\":"
            + allDuplicates
            + "}";
    return Answer.ofJson(200, body);
  }

  static Answer createErrorResponse(int status) {
    String error =
        switch (status) {
          case 400 -> "bad request";
          case 401 -> "unauthorized";
          case 403 -> "forbidden";
          case 404 -> "unknown source";
          case 405 -> "method not allowed";
          case 408 -> "request timeout";
          case 413 -> "body too large";
          case 414 -> "url too long";
          case 429 -> "too many requests";
          case 431 -> "headers too large";
          default -> "unavailable";
        };
    return Answer.ofError(status, error);
  }
}
