package dev.belay.internal.destination.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.signing.SigningKey;
import dev.belay.model.Headers;
import dev.belay.spi.Destination;
import dev.belay.spi.Target;
import dev.belay.spi.Transform;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Removes one target's own secrets from text that may echo them: a response, or a script's output.
 */
public final class SecretRedactor {
  public static final String PLACEHOLDER = "[redacted]";

  /**
   * The minimum length to redact for a value that is not a known credential. A shorter value would
   * match ordinary text.
   */
  private static final int MIN_VALUE_LENGTH = 6;

  /**
   * The minimum length to redact for a known credential, and for a secret's prefix at the end of a
   * truncated text.
   */
  private static final int MIN_CREDENTIAL_LENGTH = 3;

  private static final Pattern NON_SECRET_HEADER_PATTERN =
      Pattern.compile("(?i)host|user-agent|accept(-.*)?|content-.*");

  private static final Pattern TOKEN_LIKE_SEGMENT_PATTERN = Pattern.compile(".*[\\dA-Z].*|.{16,}");

  /** The strings to redact. Each character represents one UTF-8 byte. */
  private final Set<String> secrets = new HashSet<>();

  SecretRedactor(HttpUrl url, Headers headers, List<? extends SigningKey> signingKeys) {
    headers.without(SecretRedactor::isNonSecretHeader).forEach(this::addHeaderSecrets);
    addPathSecrets(url.getPath());
    addQuerySecrets(url);
    if (url.credentials() != null) {
      addUserInfoSecret(url.credentials().reveal());
    }
    for (SigningKey key : signingKeys) {
      if (key.getKind() == SigningKey.Kind.HMAC) {
        addSecret(key.formatVerificationKey().replaceFirst("^whsec_", ""), MIN_CREDENTIAL_LENGTH);
      }
    }
  }

  private SecretRedactor() {}

  /**
   * Returns a redactor of the secrets of {@code target}, and of the values of a script's {@code
   * env}.
   */
  public static SecretRedactor create(Target target, Map<String, String> env) {
    SecretRedactor redactor =
        target instanceof HttpReceiver
            ? RequestEncoder.forTarget(target).getRedactor()
            : new SecretRedactor();
    env.forEach(redactor::addHeaderSecrets);
    return redactor;
  }

  /**
   * Returns a redactor that also has the secrets that {@code destination}'s script gets, since it
   * can put them anywhere in a request.
   */
  public SecretRedactor withScriptSecrets(Destination destination) {
    Transform transform = destination.transform();
    if (transform == null || transform.getCode() == null) {
      return this;
    }
    SecretRedactor redactor =
        create(
            destination.target() instanceof RewrittenHttpTarget rewritten
                ? rewritten.configuredTarget()
                : destination.target(),
            transform.getEnv());
    redactor.secrets.addAll(secrets);
    return redactor;
  }

  /** Returns a redactor of the secrets in a request that is not a delivery. */
  public static SecretRedactor create(HttpUrl url, Headers headers) {
    return new SecretRedactor(url, headers, List.of());
  }

  /**
   * Returns {@code requestTarget} without the parameters that have a secret of {@code secretUrl}'s
   * query as their value.
   */
  public static String removeQuerySecrets(String requestTarget, HttpUrl secretUrl) {
    var redactor = new SecretRedactor();
    redactor.addQuerySecrets(secretUrl);
    String[] pathAndQuery = requestTarget.split("\\?", 2);
    String query =
        Stream.of(pathAndQuery)
            .skip(1)
            .flatMap(text -> Stream.of(text.split("&", -1)))
            .filter(pair -> !redactor.hasSecretValue(pair))
            .collect(Collectors.joining("&"));
    return query.isEmpty() ? pathAndQuery[0] : pathAndQuery[0] + "?" + query;
  }

  static boolean isNonSecretHeader(String name) {
    return NON_SECRET_HEADER_PATTERN.matcher(name).matches();
  }

  private boolean hasSecretValue(String pair) {
    String value = pair.substring(pair.indexOf('=') + 1);
    return secrets.contains(value)
        || secrets.contains(HeaderValueEncoder.decodeUrlComponent(value));
  }

  /** Returns {@code text}, which may have any characters, with each secret replaced. */
  public String redactText(String text) {
    String bytes = new String(text.getBytes(UTF_8), ISO_8859_1);
    return new String(redact(bytes, false).getBytes(ISO_8859_1), UTF_8);
  }

  public boolean hasSecrets() {
    return !secrets.isEmpty();
  }

  /**
   * Returns {@code text} with each secret replaced by a placeholder.
   *
   * @param text the response text, in which each character represents one byte
   * @param truncated whether {@code text} may end within a secret
   */
  public String redact(String text, boolean truncated) {
    var isSecret = new BitSet();
    for (String secret : secrets) {
      for (int index = text.indexOf(secret); index >= 0; index = text.indexOf(secret, index + 1)) {
        isSecret.set(index, index + secret.length());
      }
      int prefixLength = truncated ? findTrailingPrefixLength(text, secret) : 0;
      isSecret.set(text.length() - prefixLength, text.length());
    }
    var redacted = new StringBuilder(text.length());
    int end = 0;
    for (int start = isSecret.nextSetBit(0); start >= 0; start = isSecret.nextSetBit(end)) {
      redacted.append(text, end, start).append(PLACEHOLDER);
      end = isSecret.nextClearBit(start);
    }
    return redacted.append(text, end, text.length()).toString();
  }

  private static int findTrailingPrefixLength(String text, String secret) {
    for (int length = Math.min(text.length(), secret.length());
        length >= MIN_CREDENTIAL_LENGTH;
        length--) {
      if (text.regionMatches(text.length() - length, secret, 0, length)) {
        return length;
      }
    }
    return 0;
  }

  private static int getMinSecretLength(String name) {
    return HttpTarget.isCredentialName(name) ? MIN_CREDENTIAL_LENGTH : MIN_VALUE_LENGTH;
  }

  /**
   * Adds the header's value as a secret. For a credential header, also adds its parts, because a
   * receiver may echo only the token of {@code Bearer TOKEN} or the value of one cookie.
   */
  private void addHeaderSecrets(String name, String value) {
    addSecret(value, getMinSecretLength(name));
    if (!HttpTarget.isCredentialName(name)) {
      return;
    }
    String credentials = value.replaceFirst("^[\\w-]+ +", "");
    addSecret(credentials, MIN_CREDENTIAL_LENGTH);
    for (String parameter : credentials.split("[;,]\\s*", -1)) {
      addSecret(parameter.replaceFirst("^[\\w-]+=", "").replace("\"", ""), MIN_VALUE_LENGTH);
    }
    if (value.regionMatches(true, 0, "Basic ", 0, "Basic ".length())) {
      try {
        addUserInfoSecret(new String(Base64.getDecoder().decode(credentials), UTF_8));
      } catch (IllegalArgumentException _) {
        // The value is not base64, so no receiver can echo a decoded form.
      }
    }
  }

  /**
   * Adds the password of {@code user:password} as a secret, or the user name if the password is
   * empty.
   */
  private void addUserInfoSecret(String userAndPassword) {
    String[] parts = userAndPassword.split(":", 2);
    addSecret(
        parts.length == 2 && !parts[1].isEmpty() ? parts[1] : parts[0], MIN_CREDENTIAL_LENGTH);
  }

  /**
   * Adds the parts of {@code path} that {@link HttpUrl#toString} hides: everything after the first
   * segment, and each segment that resembles a token.
   */
  private void addPathSecrets(String path) {
    int secondSlashIndex = path.indexOf('/', 1);
    if (secondSlashIndex > 0) {
      addUrlComponentSecret(path.substring(secondSlashIndex), MIN_VALUE_LENGTH);
    }
    for (String segment : path.split("/", -1)) {
      if (TOKEN_LIKE_SEGMENT_PATTERN.matcher(segment).matches()) {
        addUrlComponentSecret(segment, MIN_VALUE_LENGTH);
      }
    }
  }

  private void addQuerySecrets(HttpUrl url) {
    for (String pair : Objects.toString(url.getQuery(), "").split("&", -1)) {
      int separatorIndex = pair.indexOf('=');
      String name = pair.substring(0, Math.max(0, separatorIndex));
      addUrlComponentSecret(pair.substring(separatorIndex + 1), getMinSecretLength(name));
    }
  }

  private void addUrlComponentSecret(String encoded, int minLength) {
    addSecret(encoded, minLength);
    addSecret(HeaderValueEncoder.decodeUrlComponent(encoded), minLength);
  }

  /**
   * Adds {@code secret} in its literal, URL-encoded, JSON-escaped and HTML-escaped forms, unless it
   * is shorter than {@code minLength}.
   */
  private void addSecret(String secret, int minLength) {
    if (secret.length() < minLength) {
      return;
    }
    String json = secret.replace("\\", "\\\\").replace("\"", "\\\"");
    String html =
        secret
            .replace("&", "&amp;")
            .replace("<", "&lt;")
            .replace(">", "&gt;")
            .replace("\"", "&quot;");
    for (String escapedSecret :
        List.of(secret, URLEncoder.encode(secret, UTF_8), json, json.replace("/", "\\/"), html)) {
      secrets.add(new String(escapedSecret.getBytes(UTF_8), ISO_8859_1));
    }
  }
}
