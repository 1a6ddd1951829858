package dev.belay.internal.store.jdbc;

import dev.belay.internal.crypto.Sha256;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Encodes a key, a list of names or a metadata map as the value of one text column. */
public final class ColumnCodec {
  /** The longest key that is stored unhashed. It fits an index entry in both engines. */
  private static final int MAX_KEY_LENGTH = 200;

  private static final TypeReference<LinkedHashMap<String, String>> METADATA_TYPE =
      new TypeReference<>() {};

  private ColumnCodec() {}

  /**
   * Returns {@code key}, or its prefix and hash if it is too long to index. A hashed key is longer
   * than any plain key, so they cannot collide.
   */
  public static @Nullable String encodeKey(@Nullable String key) {
    return key == null || key.length() <= MAX_KEY_LENGTH
        ? key
        : key.substring(0, MAX_KEY_LENGTH) + HexFormat.of().formatHex(Sha256.hashStrings(key));
  }

  public static String encodeList(Collection<String> names) {
    return String.join(",", names);
  }

  public static List<String> decodeList(@Nullable String encodedNames) {
    return encodedNames == null || encodedNames.isEmpty()
        ? List.of()
        : List.of(encodedNames.split(",", -1));
  }

  public static String encodeMetadata(Map<String, String> metadata) {
    return metadata.isEmpty() ? "{}" : JsonMapper.shared().writeValueAsString(metadata);
  }

  public static Map<String, String> decodeMetadata(String json) {
    return json.equals("{}") ? Map.of() : JsonMapper.shared().readValue(json, METADATA_TYPE);
  }
}
