package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.OAuthSettings;
import dev.belay.model.sending.Transformation;
import dev.belay.model.sending.TransformationResult;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Manages the transformations, OAuth and TLS settings of one tenant's endpoints. All are stored
 * encrypted. Every method blocks. Thread-safe.
 *
 * <p>A {@code reference} is an id or a uid. A method throws {@link OperationException} of kind
 * {@code NOT_FOUND} for an unknown one, {@code CONFLICT} if it would set an option of a polling
 * endpoint, and {@code INVALID} for an invalid setting. A method that runs a script throws one of
 * kind {@code BACKLOG_FULL} while too many scripts are waiting, and needs belay-routing.
 */
public interface EndpointOptionService {
  /** Returns the endpoint's transformation, or {@link Transformation#NONE}. */
  Transformation getTransformation(String reference);

  /**
   * Updates the transformation, after checking that changed code compiles and declares {@code
   * handler}. {@code updater} runs on the calling thread, and again after a concurrent change.
   */
  void updateTransformation(String reference, UnaryOperator<Transformation> updater);

  /**
   * Runs {@code code} on {@code message} as an attempt would, but sends and stores nothing.
   *
   * @param variables null for those of the stored transformation
   */
  TransformationResult simulateTransformation(
      String reference, String code, @Nullable Map<String, String> variables, NewMessage message);

  /** Returns the OAuth settings without their secrets, or empty if there are none. */
  Optional<OAuthSettings> findOAuth(String reference);

  /** Replaces the OAuth settings, or removes them if {@code settings} is null. */
  void setOAuth(String reference, @Nullable OAuthSettings settings);

  /** Returns whether the endpoint has a client certificate. */
  boolean hasClientCertificate(String reference);

  /** Sets the certificate chain and its private key, in one PEM text. Null removes them. */
  void setClientCertificate(String reference, @Nullable String pem);

  /**
   * Returns the PEM certificates that verify the endpoint's server, or empty for the public CAs.
   */
  Optional<String> findCertificateAuthority(String reference);

  /** Sets the only CAs that verify the endpoint's server. Null selects the public CAs. */
  void setCertificateAuthority(String reference, @Nullable String pem);
}
