package dev.belay.internal.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.text.PercentEncoding;
import inet.ipaddr.IPAddressString;
import java.net.IDN;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A parsed http or https URL. {@link java.net.URI} is not used, because it rejects working host
 * names such as Docker's {@code my_app}, and includes the password in its errors.
 *
 * @param host without brackets; it is ASCII unless {@link #findHostError} returns an error
 * @param requestTarget the path and the query, as written on the request line
 * @param credentials {@code user:password}, decoded
 */
public record HttpUrl(
    boolean secure, String host, int port, String requestTarget, @Nullable Secret credentials) {
  private static final Pattern URL =
      Pattern.compile("(?is)(https?)://(?:([^/?#]*)@)?([^/?#]*)([^#]*)(?:#.*)?");
  private static final Pattern AUTHORITY =
      Pattern.compile(
          "(?:\\[([\\p{XDigit}.]*:[\\p{XDigit}:.]+)]|([\\p{L}\\p{M}\\p{N}_.-]+))(?::(\\d{1,5})?)?");
  private static final Pattern TLS_HOST = Pattern.compile("(?!-|.*(?:\\.-|-\\.|-$))[a-z\\d.-]+");
  private static final Pattern TOKEN_LIKE = Pattern.compile("(?<=/)(?=[^/]*[\\dA-Z])[^/]{20,}");

  /**
   * Parses and validates {@code text}.
   *
   * @throws IllegalArgumentException if {@code text} is invalid; the message continues a sentence
   *     that starts with "the URL", and never includes {@code text}
   */
  public static HttpUrl parse(String text) {
    HttpUrl url = parseStored(text);
    String hostError = url.findHostError();
    if (hostError != null) {
      throw new IllegalArgumentException(hostError);
    }
    return url;
  }

  /**
   * Like {@link #parse}, but skips the {@link #findHostError} check, because a stored URL must load
   * even if its host is invalid.
   */
  public static HttpUrl parseStored(String text) {
    Matcher urlMatcher = URL.matcher(text.strip());
    if (!urlMatcher.matches()) {
      throw new IllegalArgumentException("must start with http:// or https://.");
    }
    if (text.strip().chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("has a line break or a control character in it.");
    }
    Matcher authorityMatcher = AUTHORITY.matcher(urlMatcher.group(3));
    if (!authorityMatcher.matches()) {
      throw new IllegalArgumentException(
          "has no valid host and port. In a password, write / as %2F, ? as %3F and # as %23.");
    }
    boolean secure = urlMatcher.group(1).equalsIgnoreCase("https");
    int port =
        authorityMatcher.group(3) == null
            ? getDefaultPort(secure)
            : Integer.parseInt(authorityMatcher.group(3));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("must have a port from 1 to 65535.");
    }
    String host =
        authorityMatcher.group(1) != null
            ? requireIpv6(authorityMatcher.group(1))
            : toAsciiHost(authorityMatcher.group(2));
    String target =
        (urlMatcher.group(4).startsWith("/") ? "" : "/") + encodeRequestTarget(urlMatcher.group(4));
    return new HttpUrl(
        secure, host.toLowerCase(Locale.ROOT), port, target, parseCredentials(urlMatcher.group(2)));
  }

  /**
   * Percent-encodes the characters that a request line does not allow. Existing escapes are
   * unchanged.
   */
  private static String encodeRequestTarget(String target) {
    return PercentEncoding.encode(
        target, character -> character > ' ' && character < 0x7F && character != '#');
  }

  /**
   * Returns why no request may be sent to the host, or null if the host is valid. The text
   * continues a sentence that starts with "the URL".
   */
  public @Nullable String findHostError() {
    if (!isAscii(host)) {
      return "has a host name that IDNA 2003 and IDNA 2008 map to different domains, as with ß."
          + " Write it in its ASCII form, which starts with xn--.";
    }
    return secure && !host.contains(":") && !TLS_HOST.matcher(host).matches()
        ? "has a host name that TLS cannot verify: it has an underscore, or a label that starts or"
            + " ends with a hyphen. Use another name for the host."
        : null;
  }

  /** Returns the host and port in the format of a Host header. */
  public String getAuthority() {
    return (host.contains(":") ? "[" + host + "]" : host)
        + (port == getDefaultPort(secure) ? "" : ":" + port);
  }

  /** Returns the scheme, the host and the port, as in {@code https://example.com:8443}. */
  public String getOrigin() {
    return (secure ? "https://" : "http://") + getAuthority();
  }

  /** Returns whether {@code host} is {@code localhost} or a loopback address. Resolves no name. */
  public static boolean isLoopbackHost(String host) {
    try {
      return host.equalsIgnoreCase("localhost") || InetAddress.ofLiteral(host).isLoopbackAddress();
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  /** Returns the path, without the query. */
  public String getPath() {
    int queryIndex = requestTarget.indexOf('?');
    return queryIndex < 0 ? requestTarget : requestTarget.substring(0, queryIndex);
  }

  /** Returns the URL without its credentials. Its path and query may still be secret. */
  public String formatWithoutCredentials() {
    return getOrigin() + requestTarget;
  }

  /** Returns the raw query, or null if the URL has none. */
  public @Nullable String getQuery() {
    int queryIndex = requestTarget.indexOf('?');
    return queryIndex < 0 ? null : requestTarget.substring(queryIndex + 1);
  }

  /**
   * Returns the origin, and the first path segment unless it resembles a token. The remainder may
   * be secret.
   */
  @Override
  public String toString() {
    String path = getPath().replaceFirst("^(/[^/;]*[/;]).+", "$1…");
    return getOrigin()
        + TOKEN_LIKE.matcher(path).replaceAll("…")
        + (getQuery() == null ? "" : "?…");
  }

  private static int getDefaultPort(boolean secure) {
    return secure ? 443 : 80;
  }

  private static String requireIpv6(String host) {
    if (!new IPAddressString(host).isIPv6()) {
      throw new IllegalArgumentException("has brackets around a host that is not an IPv6 address.");
    }
    return host;
  }

  /**
   * Converts {@code host} to ASCII. Returns it unchanged if the JDK's IDNA 2003 conversion would
   * produce a different domain name.
   */
  private static String toAsciiHost(String host) {
    try {
      return isAscii(host)
              || Stream.of(host.split("\\.", -1)).allMatch(HttpUrl::canConvertLosslessly)
          ? IDN.toASCII(host)
          : host;
    } catch (IllegalArgumentException exception) {
      throw new IllegalArgumentException("has a host name with a label that is empty or too long.");
    }
  }

  private static boolean canConvertLosslessly(String label) {
    return isAscii(label)
        || IDN.toUnicode(IDN.toASCII(label))
            .toLowerCase(Locale.ROOT)
            .equals(Normalizer.normalize(label, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT));
  }

  private static boolean isAscii(String text) {
    return text.chars().allMatch(character -> character < 0x80);
  }

  private static @Nullable Secret parseCredentials(@Nullable String userInfo) {
    if (userInfo == null || userInfo.isEmpty()) {
      return null;
    }
    // In user info, a plus sign and a percent sign that starts no escape are both literal.
    String escapedUserInfo = userInfo.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B");
    return new Secret(
        URLDecoder.decode(escapedUserInfo, UTF_8) + (userInfo.contains(":") ? "" : ":"));
  }
}
