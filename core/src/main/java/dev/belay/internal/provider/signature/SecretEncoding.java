package dev.belay.internal.provider.signature;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.ExternallyNamed;

/** The encoding of a configured secret, which determines the key's bytes. */
public enum SecretEncoding implements ExternallyNamed {
  TEXT("text", "text"),
  /** Text whose HTML entities are decoded first, as WordPress does. */
  HTML("html", "text"),
  HEX("hex", "hexadecimal"),
  /** With or without PEM's header and footer lines. */
  BASE64("base64", "base64"),
  WHSEC("whsec", "whsec_ followed by base64"),
  WHPK("whpk", "whpk_ followed by base64");

  private final String externalName;
  private final String description;

  SecretEncoding(String externalName, String description) {
    this.externalName = externalName;
    this.description = description;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  /**
   * Returns the key's bytes.
   *
   * @throws IllegalArgumentException if {@code secret} is invalid; the message never quotes it
   */
  public byte[] decode(String secret) {
    byte[] bytes =
        switch (this) {
          case TEXT -> secret.getBytes(UTF_8);
          case HTML -> unescapeHtml(secret).getBytes(UTF_8);
          case HEX -> SignatureEncoding.HEX.decode(secret);
          case BASE64 ->
              SignatureEncoding.BASE64.decode(secret.replaceAll("-----[A-Z ]+-----|\\s", ""));
          case WHSEC -> SignatureEncoding.BASE64.decode(secret.replaceFirst("^whsec_", ""));
          case WHPK ->
              secret.startsWith("whpk_")
                  ? SignatureEncoding.BASE64.decode(secret.substring(5))
                  : null;
        };
    if (bytes == null || bytes.length == 0) {
      throw new IllegalArgumentException("is not " + description);
    }
    return bytes;
  }

  private static String unescapeHtml(String html) {
    return html.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&quot;", "\"")
        .replaceAll("&#0*39;|&#x27;", "'")
        .replace("&amp;", "&");
  }
}
