package dev.belay.server.web;

import dev.belay.model.ExternallyNamed;
import dev.belay.server.http.Parameters;
import dev.belay.server.http.UrlEncoding;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The message that a page shows after a form is submitted. The redirect URL carries only the
 * message's external name and a count, so a crafted link cannot inject text into a page.
 */
public enum FlashMessage implements ExternallyNamed {
  PAUSED("paused", "Paused. Events are stored, and are delivered after you resume."),
  RESUMED("resumed", "Resumed. The held deliveries are being sent."),
  RETRIED("retried", "The scheduled retries are running now."),
  REPLAYED("replayed", "Queued again. The new attempts appear here."),
  DISCARDED("discarded", "Discarded."),
  CANCELLED(
      "cancelled",
      "Cancelled. Deliveries that were queued but not sent return to their earlier state."),
  ERASURE_CANCELLED(
      "erasure_cancelled", "Cancelled. The events that were already erased stay erased."),
  RECONCILIATION_CANCELLED(
      "reconciliation_cancelled", "Cancelled. Any events that were already recovered are kept."),
  NOTHING_TO_CANCEL(
      "nothing_to_cancel", "That action had already finished, so nothing was cancelled."),
  SOURCE_ADDED("source_added", "The source was added, and is accepting requests."),
  DESTINATION_ADDED("destination_added", "The destination was added."),
  DEFINITION_SAVED("definition_saved", "Saved. The change is in force."),
  ROUTING_SAVED(
      "routing_saved",
      "Saved. To apply the change to skipped deliveries or dead letters, replay them."),
  DEFINITION_DELETED("definition_deleted", "Deleted. The stored events are kept."),
  SECRET_ADOPTED("secret_adopted", "The secret was adopted."),
  KEY_REVOKED("key_revoked", "The key was revoked."),
  KEY_ALREADY_CREATED(
      "key_already_created",
      "That key was already created, and its token is shown only once. If you did not copy it, revoke the key and create another."),
  ENDPOINT_ADDED(
      "added",
      "Endpoint added. Verify its webhooks with the signing secret below, then send a test."),
  POLLING_ENDPOINT_ADDED(
      "polling_added",
      "Endpoint added. Read its messages from the polling URL, with the token below."),
  ENDPOINT_SAVED("saved", "Saved."),
  ENDPOINT_DELETED("deleted", "The endpoint was deleted."),
  SECRET_ROTATED(
      "rotated",
      "The secret was rotated. For 24 hours, webhooks are also signed with the old secret."),
  SECRET_REPLACED("replaced", "The secret was rotated. The old secret no longer signs webhooks."),
  TOKEN_ROTATED("token_rotated", "The token was rotated. The old token stays valid for 24 hours."),
  TOKEN_REPLACED("token_replaced", "The token was rotated. The old token is no longer valid."),
  TEST_MESSAGE_QUEUED("tested", "The test message is queued. Its attempts appear below."),
  RECOVERY_STARTED("recovering", "Resending %s now."),
  NOTHING_TO_RECOVER("nothing_to_recover", "There is no undelivered message to resend."),
  MESSAGE_RESENT("resent", "Queued again. The new attempt appears below.");

  private static final String NAME_PARAMETER = "done";
  private static final String COUNT_PARAMETER = "count";

  private final String externalName;

  /** May contain {@code %s}, which is replaced with a count of messages. */
  private final String template;

  FlashMessage(String externalName, String template) {
    this.externalName = externalName;
    this.template = template;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  /**
   * Returns the text of the message that the {@code done} parameter of {@code query} selects, or
   * null if it selects none.
   */
  static @Nullable String findText(Parameters query) {
    String count = query.getFirst(COUNT_PARAMETER);
    String messageCountText =
        count.matches("\\d{1,18}")
            ? DisplayFormat.formatCount(Long.parseLong(count), "message", "messages")
            : "messages";
    return Stream.of(values())
        .filter(flashMessage -> flashMessage.isSelectedByQuery(query))
        .findFirst()
        .map(flashMessage -> flashMessage.template.formatted(messageCountText))
        .orElse(null);
  }

  public boolean isSelectedByQuery(Parameters query) {
    return externalName.equalsIgnoreCase(query.getFirst(NAME_PARAMETER));
  }

  public PageResponse.Redirect redirectTo(String path) {
    return new PageResponse.Redirect(UrlEncoding.buildUrl(path, toQuery()));
  }

  public PageResponse.Redirect redirectTo(String path, long count) {
    return new PageResponse.Redirect(
        UrlEncoding.buildUrl(
            path, PageUrls.withParameter(toQuery(), COUNT_PARAMETER, Long.toString(count))));
  }

  private Map<String, String> toQuery() {
    return Map.of(NAME_PARAMETER, externalName);
  }
}
