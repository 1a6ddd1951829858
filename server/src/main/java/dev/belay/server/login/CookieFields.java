package dev.belay.server.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Encodes a list of strings with only the characters that a cookie's value allows. */
final class CookieFields {
  private CookieFields() {}

  static String encode(List<String> fields) {
    return fields.stream()
        .map(field -> Base64.getUrlEncoder().withoutPadding().encodeToString(field.getBytes(UTF_8)))
        .collect(Collectors.joining("."));
  }

  /** Returns an empty list if {@code text} is malformed. */
  static List<String> decode(String text) {
    try {
      return Stream.of(text.split("\\.", -1))
          .map(field -> new String(Base64.getUrlDecoder().decode(field), UTF_8))
          .toList();
    } catch (IllegalArgumentException _) {
      return List.of();
    }
  }
}
