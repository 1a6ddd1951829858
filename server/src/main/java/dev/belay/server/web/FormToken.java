package dev.belay.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The CSRF token of one rendered form. It is unique, so it also identifies the form's submission.
 *
 * @param sessionSelector identifies the session that rendered the form; see {@link SessionCookie}
 */
record FormToken(String sessionSelector, String nonce, String digest) {
  static final String FIELD_NAME = "csrf";

  private static final Pattern TOKEN_PATTERN =
      Pattern.compile("([0-9a-f]+)_([0-9a-f]+)_([0-9a-f]+)");

  static FormToken generate(String sessionToken) {
    String nonce = UUID.randomUUID().toString().replace("-", "");
    return new FormToken(
        SessionCookie.computeSelector(sessionToken), nonce, computeDigest(sessionToken, nonce));
  }

  static Optional<FormToken> parse(String text) {
    return Optional.of(TOKEN_PATTERN.matcher(text))
        .filter(Matcher::matches)
        .map(matcher -> new FormToken(matcher.group(1), matcher.group(2), matcher.group(3)));
  }

  boolean isValidForSession(String sessionToken) {
    return MessageDigest.isEqual(
        digest.getBytes(UTF_8), computeDigest(sessionToken, nonce).getBytes(UTF_8));
  }

  private static String computeDigest(String sessionToken, String nonce) {
    return HexFormat.of().formatHex(Sha256.hashStrings(HashLabels.CSRF_TOKEN, sessionToken, nonce));
  }

  @Override
  public String toString() {
    return sessionSelector + "_" + nonce + "_" + digest;
  }
}
