package dev.belay.internal.destination.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.signing.SigningKey;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.spi.Target;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the request line and headers for one target. The parts that never change are encoded
 * once.
 */
public abstract class RequestEncoder {
  private static final int INITIAL_BUILDER_CAPACITY = 768;
  private static final BitSet TOKEN_CHARACTERS = new BitSet();

  static {
    TOKEN_CHARACTERS.set('!', '~' + 1);
    "\"(),/:;<=>?@[\\]{}".chars().forEach(TOKEN_CHARACTERS::clear);
  }

  public final HttpUrl url;

  /**
   * The target's configured headers, plus the Host and Authorization headers derived from its URL.
   */
  final Headers staticHeaders;

  /**
   * The HTTP version that ends the request line, followed by {@link #staticHeaders}. Each character
   * represents one byte.
   */
  final String encodedVersionAndStaticHeaders;

  private final List<? extends SigningKey> signingKeys;
  private @Nullable SecretRedactor redactor;
  private @Nullable SecretRedactor extendedRedactor;
  private Headers redactedCredentialHeaders = Headers.NONE;

  RequestEncoder(HttpUrl url, Headers configuredHeaders, List<? extends SigningKey> signingKeys) {
    this.url = url;
    this.signingKeys = signingKeys;
    Headers headers = configuredHeaders;
    Secret credentials = url.credentials();
    if (credentials != null) {
      String encodedCredentials =
          Base64.getEncoder().encodeToString(credentials.reveal().getBytes(UTF_8));
      headers = headers.with("Authorization", "Basic " + encodedCredentials);
    }
    String host = Objects.requireNonNullElse(headers.getFirst("Host"), url.getAuthority());
    var text =
        new StringBuilder(
            " HTTP/1.1\r\nHost: " + HeaderValueEncoder.encodeControlCharacters(host) + "\r\n");
    headers
        .without(name -> name.equalsIgnoreCase("Host") || !isHttpToken(name))
        .forEach((name, value) ->
            appendHeader(text, name, HeaderValueEncoder.encodeControlCharacters(value)));
    this.staticHeaders = headers.with("Host", host);
    this.encodedVersionAndStaticHeaders = new String(text.toString().getBytes(UTF_8), ISO_8859_1);
  }

  /** Returns the encoder of a target whose type name is {@link HttpTarget#TYPE_NAME}. */
  public static RequestEncoder forTarget(Target target) {
    return switch (target) {
      case EndpointTarget endpoint -> new EndpointRequestEncoder(endpoint);
      case RewrittenHttpTarget rewritten -> forTarget(rewritten.target());
      default -> new DestinationRequestEncoder((HttpTarget) target);
    };
  }

  /**
   * Returns the redactor of this target's secrets. It is created on first use, because many
   * responses have no text to store.
   */
  public SecretRedactor getRedactor() {
    if (redactor == null) {
      redactor = new SecretRedactor(url, staticHeaders, signingKeys);
    }
    return redactor;
  }

  /** Like {@link #getRedactor()}, but also redacts the values of {@code credentialHeaders}. */
  public SecretRedactor getRedactor(Headers credentialHeaders) {
    if (credentialHeaders.countHeaders() == 0) {
      return getRedactor();
    }
    if (extendedRedactor == null || !credentialHeaders.equals(redactedCredentialHeaders)) {
      redactedCredentialHeaders = credentialHeaders;
      extendedRedactor =
          new SecretRedactor(url, staticHeaders.append(credentialHeaders), signingKeys);
    }
    return extendedRedactor;
  }

  /** Encodes a request for a preview, with a placeholder for an OAuth 2.0 access token. */
  public final byte[] encodeRequestLineAndHeaders(Message message) {
    return encodeRequestLineAndHeaders(
        message,
        false,
        usesAccessToken()
            ? Headers.of("Authorization", "Bearer " + SecretRedactor.PLACEHOLDER)
            : Headers.NONE);
  }

  /**
   * Returns the request line, all headers and the blank line that ends them.
   *
   * @param isAbsoluteForm whether the request line has the whole URL, as a proxy needs
   * @param credentialHeaders the access token and the proxy's credentials, in printable ASCII
   */
  public final byte[] encodeRequestLineAndHeaders(
      Message message, boolean isAbsoluteForm, Headers credentialHeaders) {
    var builder = new StringBuilder(INITIAL_BUILDER_CAPACITY);
    appendRequestLineAndHeaders(builder, message);
    if (isAbsoluteForm) {
      builder.insert(builder.indexOf(" ") + 1, url.getOrigin());
    }
    BiConsumer<String, String> appender = (name, value) -> appendHeader(builder, name, value);
    credentialHeaders.forEach(appender);
    message.signatureHeaders().forEach(appender);
    return builder.append("\r\n").toString().getBytes(ISO_8859_1);
  }

  boolean usesAccessToken() {
    return false;
  }

  /**
   * Appends the request line and all headers except the signature headers. Each character
   * represents one byte.
   */
  abstract void appendRequestLineAndHeaders(StringBuilder builder, Message message);

  static void appendHeader(StringBuilder builder, String name, String value) {
    builder.append(name).append(": ").append(value).append("\r\n");
  }

  /** Returns whether {@code name} is a token of RFC 9110, as a method and a header name must be. */
  static boolean isHttpToken(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (!TOKEN_CHARACTERS.get(name.charAt(i))) {
        return false;
      }
    }
    return !name.isEmpty();
  }
}
