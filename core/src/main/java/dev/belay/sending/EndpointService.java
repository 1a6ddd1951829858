package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.RedactedHeaders;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Manages one tenant's endpoints. A {@code reference} is an id or a uid. Thread-safe, and every
 * method blocks.
 *
 * <p>A method throws {@link OperationException} of kind {@code NOT_FOUND} for an unknown {@code
 * reference}, {@code INVALID} for an invalid argument, and {@code MASTER_KEY_UNAVAILABLE} if it
 * needs to encrypt or decrypt a secret or headers and cannot.
 */
public interface EndpointService {
  /** Returns an endpoint, or empty if there is none. */
  Optional<Endpoint> findEndpoint(String reference);

  /**
   * Returns an endpoint.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none
   */
  Endpoint getEndpoint(String reference);

  /** Lists the tenant's endpoints. */
  Page<Endpoint> listEndpoints(PageRequest pageRequest);

  /** Creates an endpoint with a new HMAC secret. */
  Endpoint createEndpoint(EndpointSettings settings);

  /**
   * Creates an endpoint.
   *
   * @param id the existing id of a migrated endpoint, or null to generate one
   * @param secret a signing key, or {@code ed25519} or {@code hmac} to generate a key of that kind
   */
  Endpoint createEndpoint(
      @Nullable String id,
      EndpointSettings settings,
      @Nullable String secret,
      Map<String, String> headers);

  /**
   * Creates an endpoint whose messages are read with {@link PollingService}.
   *
   * @param id the existing id of a migrated endpoint, or null to generate one
   * @param settings with an empty URL
   */
  Endpoint createPollingEndpoint(@Nullable String id, EndpointSettings settings);

  /**
   * Updates an endpoint. {@code updater} runs on the calling thread, and again if the endpoint
   * changes concurrently.
   */
  Endpoint updateEndpoint(String reference, UnaryOperator<EndpointSettings> updater);

  /**
   * Updates the endpoint only if its {@link Endpoint#computeVersion} is {@code expectedVersion}.
   *
   * @throws OperationException of kind {@code CONFLICT} if the version differs
   */
  Endpoint updateEndpoint(
      String reference, String expectedVersion, UnaryOperator<EndpointSettings> updater);

  /** Deletes an endpoint, and discards its open deliveries, including dead letters. */
  void deleteEndpoint(String reference);

  /**
   * Returns the key that verifies the endpoint's signatures: the HMAC secret, or the Ed25519 public
   * key.
   */
  String getSecret(String reference);

  /**
   * Switches to a new signing key.
   *
   * @param key a signing key, {@code ed25519} or {@code hmac} to generate a key of that kind, or
   *     null to generate one of the current kind
   * @param overlap how long the old keys also sign, or null for 24 hours
   * @throws OperationException of kind {@code INVALID} if {@code overlap} is negative or longer
   *     than 7 days
   */
  void rotateSecret(String reference, @Nullable String key, @Nullable Duration overlap);

  /**
   * Returns whether {@code secret} is the endpoint's current signing key, or the name of that key's
   * kind, {@code hmac} or {@code ed25519}.
   */
  boolean isCurrentSecret(String reference, String secret);

  /** Returns whether the endpoint's custom headers equal {@code headers}. */
  boolean hasExactHeaders(String reference, Map<String, String> headers);

  /** Returns the endpoint's custom headers, without the values of sensitive ones. */
  RedactedHeaders getHeaders(String reference);

  /**
   * Updates the custom headers. {@code updater} receives a mutable copy with case-insensitive
   * names.
   */
  void updateHeaders(String reference, UnaryOperator<Map<String, String>> updater);
}
