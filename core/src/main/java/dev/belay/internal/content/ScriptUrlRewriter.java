package dev.belay.internal.content;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.destination.request.SecretRedactor;
import dev.belay.model.Headers;
import dev.belay.spi.Target;
import java.util.Collection;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Applies a script's URL and headers to a destination's target. */
final class ScriptUrlRewriter {
  /** Matches a path segment that is a token and not a name: long, with letters and digits. */
  private static final Pattern TOKEN_SEGMENT =
      Pattern.compile("(?=.*\\d)(?=.*[A-Za-z]).{12,}|.{24,}");

  private ScriptUrlRewriter() {}

  /**
   * Returns the target of the attempt. A target at another origin has none of the destination's
   * credentials, and allows only public addresses until the caller sets the operator's policy.
   *
   * @param urlText null if the script did not change the URL
   * @param envValues the credentials that the script may send anywhere
   * @throws ContentException if {@code urlText} is invalid, or has a token of the destination's
   *     path
   */
  static Target rewriteTarget(
      HttpReceiver target,
      @Nullable String urlText,
      Headers scriptHeaders,
      Collection<String> envValues) {
    if (urlText == null && scriptHeaders.countHeaders() == 0) {
      return target;
    }
    HttpUrl configuredUrl = target.url();
    HttpUrl url = urlText == null ? configuredUrl : parseUrl(urlText);
    boolean setsAuthorization = scriptHeaders.getFirst("Authorization") != null;
    Secret credentials = setsAuthorization ? null : url.credentials();
    if (!url.getOrigin().equals(configuredUrl.getOrigin())) {
      String requestTarget = SecretRedactor.removeQuerySecrets(url.requestTarget(), configuredUrl);
      requireNoPathToken(requestTarget, configuredUrl, envValues);
      var otherUrl = new HttpUrl(url.secure(), url.host(), url.port(), requestTarget, credentials);
      return new RewrittenHttpTarget(
          target, target.withOtherOrigin(otherUrl, scriptHeaders), AddressPolicy.PUBLIC_ONLY);
    }
    if (credentials == null && !setsAuthorization) {
      credentials = configuredUrl.credentials();
    }
    return new RewrittenHttpTarget(
        target,
        target.withRequest(
            new HttpUrl(url.secure(), url.host(), url.port(), url.requestTarget(), credentials),
            ScriptHeaders.overrideHeaders(target.headers(), scriptHeaders)),
        null);
  }

  private static void requireNoPathToken(
      String requestTarget, HttpUrl configuredUrl, Collection<String> envValues) {
    for (String segment : configuredUrl.getPath().split("/", -1)) {
      if (TOKEN_SEGMENT.matcher(segment).matches()
          && requestTarget.contains(segment)
          && envValues.stream().noneMatch(value -> value.contains(segment))) {
        throw new ContentException(
            "the script's url has another origin, and a part of the destination's path that looks like a token. If that origin may have it, add it to env");
      }
    }
  }

  private static HttpUrl parseUrl(String text) {
    try {
      return HttpUrl.parse(text);
    } catch (IllegalArgumentException exception) {
      throw new ContentException("the script's url " + exception.getMessage());
    }
  }
}
