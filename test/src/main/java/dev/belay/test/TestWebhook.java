package dev.belay.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.ingest.TestRequestFactory;
import dev.belay.internal.ingest.TestRequestFactory.Overrides;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The content of a webhook that {@link TestBelay} signs as its provider would. Not thread-safe. */
public final class TestWebhook {
  private final byte @Nullable [] body;
  private Headers headers = Headers.NONE;
  private @Nullable String type;
  private @Nullable String claims;
  private @Nullable String peer = "127.0.0.1";
  private boolean newId;

  private TestWebhook(byte @Nullable [] body) {
    this.body = body;
  }

  /** Returns the sample event of the source's preset, which gets a new id each time it is sent. */
  public static TestWebhook ofSample() {
    return new TestWebhook(null);
  }

  /** Returns a webhook with {@code body}, encoded as UTF-8. */
  public static TestWebhook of(String body) {
    return of(body.getBytes(UTF_8));
  }

  /** Returns a webhook with {@code body}. */
  public static TestWebhook of(byte[] body) {
    return new TestWebhook(body.clone());
  }

  /** Sets the event's type, in the header, field or claim where the provider puts it. */
  public TestWebhook type(String type) {
    this.type = type;
    return this;
  }

  /** Sets a header, before the request is signed. */
  public TestWebhook header(String name, String value) {
    headers = headers.with(name, value);
    return this;
  }

  /**
   * Sets claims of the request's JWT, as a JSON object. Those that the source requires are added,
   * or replaced if it would reject them.
   */
  public TestWebhook claims(String json) {
    claims = json;
    return this;
  }

  /** Replaces the event's id with a new one each time it is sent, so that it is no duplicate. */
  public TestWebhook newId() {
    newId = true;
    return this;
  }

  /** Sets the sender's address, for a source with {@code allow-ips}. The default is 127.0.0.1. */
  public TestWebhook peer(String address) {
    peer = address;
    return this;
  }

  Request createRequest(SourceDefinition source, Instant now) {
    Request signed;
    try {
      signed =
          TestRequestFactory.createRequest(
              source, body, new Overrides(type, headers, newId, claims), now);
    } catch (IllegalArgumentException exception) {
      // The factory's messages name the options of "belay send".
      throw new IllegalArgumentException(
          String.valueOf(exception.getMessage())
              .replace("--type", "type(...)")
              .replace("--header", "header(...)")
              .replace("--new-id", "newId()"),
          exception);
    }
    return new Request(
        signed.method(), signed.path(), signed.query(), signed.headers(), signed.body(), peer);
  }
}
