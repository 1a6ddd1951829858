package dev.belay.internal.crypto;

/**
 * Domain-separation labels of hashes that are stored, or compared between nodes. Changing a value
 * invalidates every existing hash with that label, so a stored event's duplicate would be accepted.
 */
public final class HashLabels {
  public static final String DEDUPE_TOKEN = "token";
  public static final String DEDUPE_ID = "id";
  public static final String DEDUPE_CONTENT = "content";
  public static final String DEDUPE_SCOPED_CONTENT = "scoped-content";
  public static final String DEDUPE_LATEST = "latest";
  public static final String DEDUPE_SAME_BODY = "lookalike";
  public static final String MESSAGE_IDEMPOTENCY_KEY = "call";
  public static final String MESSAGE_EVENT_ID = "event";
  public static final String IDEMPOTENT_RESPONSE = "response";
  public static final String FORM_SUBMISSION = "form submission";
  public static final String FORM_RESULT = "form result";
  public static final String CSRF_TOKEN = "csrf";
  public static final String CONSOLE_SESSION = "console session";
  public static final String SESSION_SELECTOR = "selector";
  public static final String VERIFICATION_KEY_ID = "belay key id";
  public static final String MASTER_KEY_ID = "master key id";
  public static final String SCHEMA_LOCK = "belay";

  private HashLabels() {}
}
