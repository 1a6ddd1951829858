package dev.belay.internal.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.model.Event;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Supplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Replaces an ordering key that is personal data, such as a phone number, with its HMAC in logs and
 * traces. A plain hash could be reversed by trying every phone number.
 */
public final class KeyRedactor {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int DIGEST_BYTES = 12;

  private final Supplier<Map<String, SourceDefinition>> sources;
  private @Nullable Mac mac;

  public KeyRedactor(Supplier<Map<String, SourceDefinition>> sources) {
    this.sources = sources;
  }

  public synchronized void setSecret(byte[] secret) {
    try {
      Mac keyedMac = Mac.getInstance(ALGORITHM);
      keyedMac.init(new SecretKeySpec(secret, ALGORITHM));
      mac = keyedMac;
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  /**
   * Returns the ordering key of {@code event} for logging: its HMAC if the source's keys may be
   * personal data, and otherwise the key itself.
   */
  public @Nullable String redactKey(Event event) {
    String key = event.key();
    return key == null || !mayHavePersonalKeys(event.source()) ? key : computeDigest(key);
  }

  /**
   * Returns the source's {@code personal-key} setting. Returns true for an unknown source, which
   * may have been renamed or removed, but false for a built-in source, whose name is in
   * parentheses.
   */
  private boolean mayHavePersonalKeys(String sourceName) {
    SourceDefinition source = sources.get().get(sourceName);
    return source == null ? !sourceName.startsWith("(") : source.personalKey();
  }

  private synchronized String computeDigest(String key) {
    return mac == null
        ? "(redacted)"
        : "hmac:" + HexFormat.of().formatHex(mac.doFinal(key.getBytes(UTF_8)), 0, DIGEST_BYTES);
  }
}
