package dev.belay.internal.provider.signature;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.ExternallyNamed;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The text encoding of a signature's bytes. */
public enum SignatureEncoding implements ExternallyNamed {
  HEX("hex"),
  BASE64("base64"),
  BASE64URL("base64url"),
  TEXT("text");

  private final String externalName;

  SignatureEncoding(String externalName) {
    this.externalName = externalName;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  public String encode(byte[] bytes) {
    return switch (this) {
      case HEX -> HexFormat.of().formatHex(bytes);
      case BASE64 -> Base64.getEncoder().encodeToString(bytes);
      case BASE64URL -> Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
      case TEXT -> new String(bytes, UTF_8);
    };
  }

  /** Decodes {@code texts}, omitting those that are not valid in this encoding. */
  List<byte[]> decodeAll(List<String> texts) {
    var values = new ArrayList<byte[]>(texts.size());
    for (String text : texts) {
      byte[] value = decode(text);
      if (value != null) {
        values.add(value);
      }
    }
    return values;
  }

  byte @Nullable [] decode(String text) {
    try {
      return switch (this) {
        case HEX -> HexFormat.of().parseHex(text);
        case BASE64 -> Base64.getDecoder().decode(text);
        case BASE64URL -> Base64.getUrlDecoder().decode(text);
        case TEXT -> text.getBytes(UTF_8);
      };
    } catch (IllegalArgumentException exception) {
      return null;
    }
  }
}
