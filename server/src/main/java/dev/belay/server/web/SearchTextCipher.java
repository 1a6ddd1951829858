package dev.belay.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.model.OperationException;
import dev.belay.model.operations.SearchFilter;
import java.util.Base64;
import java.util.regex.Pattern;

/**
 * Encrypts the text of the filter {@code contains} for use in URLs. The text is often personal
 * data, and a URL is stored in the browser's history and in proxies' logs. The key is derived from
 * the session token, so a URL works on every node, but only in the session that created it.
 */
record SearchTextCipher(EncryptionKey key) {
  private static final String KEY_LABEL = "search text";
  private static final String PREFIX = "encrypted.";

  /** The nonce and the tag alone take 38 characters. */
  private static final Pattern CIPHERTEXT_PATTERN =
      Pattern.compile(Pattern.quote(PREFIX) + "[\\w-]{38,}");

  static SearchTextCipher forSession(String sessionToken) {
    return new SearchTextCipher(EncryptionKey.derive(KEY_LABEL, sessionToken));
  }

  String encrypt(String text) {
    return PREFIX
        + Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(key.encrypt(SearchFilter.CONTAINS, text.getBytes(UTF_8)));
  }

  /**
   * Returns the text that {@code value} encrypts, or {@code value} itself if it is plain text.
   *
   * @throws OperationException if {@code value} is from another session, or was altered
   */
  String decrypt(String value) {
    if (!CIPHERTEXT_PATTERN.matcher(value).matches()) {
      return value;
    }
    try {
      return key.decrypt(
              SearchFilter.CONTAINS,
              Base64.getUrlDecoder().decode(value.substring(PREFIX.length())))
          .map(bytes -> new String(bytes, UTF_8))
          .orElseThrow(SearchTextCipher::createDecryptionException);
    } catch (IllegalArgumentException exception) {
      throw createDecryptionException();
    }
  }

  private static OperationException createDecryptionException() {
    return OperationException.invalid(
        "contains is encrypted for another session, so this link cannot be used. Enter the search text again.");
  }
}
