package dev.belay.internal.crypto;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Master keys as one text, such as an environment variable or the generated key file. */
public final class MasterKeyList {
  /** Also matches the brackets and quotes of a YAML or JSON list that was put in a variable. */
  private static final Pattern SEPARATOR = Pattern.compile("[\\s,\\[\\]\"']+");

  private MasterKeyList() {}

  /** Returns empty unless {@code text} has at least one key, and nothing that is not a key. */
  public static Optional<List<Secret>> parse(String text) {
    try {
      return Optional.of(
              SEPARATOR
                  .splitAsStream(text)
                  .filter(item -> !item.isEmpty())
                  .map(item -> EncryptionKey.parse(new Secret(item)).toSecret())
                  .distinct()
                  .toList())
          .filter(keys -> !keys.isEmpty());
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  public static String format(List<Secret> keys) {
    return keys.stream().map(Secret::reveal).collect(Collectors.joining(","));
  }
}
