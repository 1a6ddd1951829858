package dev.belay.internal.tenant;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belay.internal.destination.StandardWebhooksSigner.ExpiringKey;
import dev.belay.internal.masterkey.MasterKeyRing;
import dev.belay.internal.signing.SigningKey;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.masterkey.EncryptedColumn;
import dev.belay.internal.store.tenant.EndpointRepository;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.RedactedHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * An endpoint's signing keys, custom headers and options, which are stored as encrypted JSON. The
 * component names are the stored property names. Getter detection is off, because Jackson would
 * otherwise store each getter as another property.
 *
 * @param keys the signing keys, newest first
 * @param options null if none was ever set
 */
@JsonAutoDetect(getterVisibility = Visibility.NONE, isGetterVisibility = Visibility.NONE)
public record EndpointCredentials(
    @JsonProperty("keys") List<Key> keys,
    @JsonProperty("headers") Map<String, String> headers,
    @JsonProperty("options") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable EndpointOptions options) {
  /** Limited because each key adds a signature to every attempt. */
  private static final int MAX_KEYS = 11;

  private static final Pattern SENSITIVE_HEADER_NAME =
      Pattern.compile("(?i)auth|token|secret|key|passw|cookie|signature|credential|session");

  /**
   * A signing key in text form. {@code expiresAt} is in epoch milliseconds, and null for the
   * current key.
   */
  @JsonAutoDetect(getterVisibility = Visibility.NONE, isGetterVisibility = Visibility.NONE)
  record Key(
      @JsonProperty("text") String text, @JsonProperty("expiresAt") @Nullable Long expiresAt) {
    SigningKey toSigningKey() {
      return SigningKey.parse(text).orElseThrow();
    }
  }

  public static EndpointCredentials of(@Nullable String secret, Map<String, String> headers) {
    return new EndpointCredentials(
            List.of(
                new Key(validateOrGenerateKeyText("secret", secret, SigningKey.Kind.HMAC), null)),
            Map.of(),
            null)
        .withHeaders(headers);
  }

  public static EndpointCredentials decrypt(
      MasterKeyRing masterKeys, EndpointRepository.StoredEndpoint storedEndpoint) {
    Endpoint endpoint = storedEndpoint.endpoint();
    return JsonMapper.shared()
        .readValue(
            masterKeys
                .decrypt(
                    EncryptedColumn.ENDPOINT_CREDENTIALS.toCell(endpoint.tenantId(), endpoint.id()),
                    storedEndpoint.encryptedCredentials())
                .orElseThrow(() ->
                    new IllegalStateException(
                        "master-key cannot decrypt the secrets of "
                            + endpoint.getQueueName()
                            + ".")),
            EndpointCredentials.class);
  }

  public DeferredCiphertext encrypt(MasterKeyRing masterKeys, String tenantId, String endpointId) {
    return masterKeys.deferEncryption(
        EncryptedColumn.ENDPOINT_CREDENTIALS.toCell(tenantId, endpointId),
        JsonMapper.shared().writeValueAsBytes(this));
  }

  public SigningKey parseCurrentKey() {
    return keys.getFirst().toSigningKey();
  }

  public boolean isCurrentKeyOrKind(String keyOrKind) {
    return keyOrKind.strip().equals(keys.getFirst().text())
        || keyOrKind.equalsIgnoreCase(parseCurrentKey().getKind().getExternalName());
  }

  /**
   * Returns a copy with a new current key. Every older key expires within {@code overlap}, so a
   * rotation with no overlap revokes a leaked key immediately.
   */
  public EndpointCredentials rotateKey(
      @Nullable String requestedKey, long nowMillis, Duration overlap) {
    String text = validateOrGenerateKeyText("key", requestedKey, parseCurrentKey().getKind());
    long overlapEndMillis = nowMillis + overlap.toMillis();
    var retainedKeys = new ArrayList<>(List.of(new Key(text, null)));
    for (Key oldKey : keys) {
      long expiresAt =
          Math.min(
              overlapEndMillis, Objects.requireNonNullElse(oldKey.expiresAt(), overlapEndMillis));
      if (expiresAt > nowMillis && !oldKey.text().equals(text)) {
        retainedKeys.add(new Key(oldKey.text(), expiresAt));
      }
    }
    if (retainedKeys.size() > MAX_KEYS) {
      throw OperationException.conflict(
          "The endpoint is signing with "
              + MAX_KEYS
              + " keys already. Wait for one to expire, or rotate with no grace period.");
    }
    return new EndpointCredentials(retainedKeys, headers, options);
  }

  public EndpointCredentials withHeaders(Map<String, String> newHeaders) {
    FieldValidator.validateHeaders("headers", newHeaders, headers);
    var result = new EndpointCredentials(keys, newHeaders, options);
    if (result.copyHeaders().size() < newHeaders.size()) {
      throw OperationException.invalidField("headers", "has names that differ only in case.");
    }
    return result;
  }

  public EndpointOptions getOptions() {
    return Objects.requireNonNullElse(options, EndpointOptions.NONE);
  }

  public EndpointCredentials withOptions(UnaryOperator<EndpointOptions> updater) {
    return new EndpointCredentials(keys, headers, updater.apply(getOptions()));
  }

  /** Returns a mutable copy of the headers, with case-insensitive names. */
  public Map<String, String> copyHeaders() {
    var copy = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(headers);
    return copy;
  }

  public RedactedHeaders redactHeaders() {
    var visibleHeaders = new TreeMap<>(headers);
    List<String> sensitiveNames =
        visibleHeaders.keySet().stream().filter(SENSITIVE_HEADER_NAME.asPredicate()).toList();
    sensitiveNames.forEach(visibleHeaders::remove);
    return new RedactedHeaders(visibleHeaders, sensitiveNames);
  }

  List<ExpiringKey> toSigningKeys() {
    return keys.stream()
        .map(key ->
            new ExpiringKey(
                key.toSigningKey(),
                key.expiresAt() == null ? null : Instant.ofEpochMilli(key.expiresAt())))
        .toList();
  }

  /**
   * Returns {@code requestedKey} after validating it. Generates a key instead if {@code
   * requestedKey} is the name of a key kind, or null, which selects {@code defaultKind}.
   */
  private static String validateOrGenerateKeyText(
      String field, @Nullable String requestedKey, SigningKey.Kind defaultKind) {
    if (requestedKey == null) {
      return SigningKey.generateKeyText(defaultKind);
    }
    String text = requestedKey.strip();
    Optional<SigningKey.Kind> kind =
        ExternallyNamed.findConstant(SigningKey.Kind.class, text.toLowerCase(Locale.ROOT));
    if (kind.isPresent()) {
      return SigningKey.generateKeyText(kind.get());
    }
    SigningKey.findValidationError(text)
        .ifPresent(error -> {
          throw OperationException.invalidField(field, error);
        });
    return text;
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
