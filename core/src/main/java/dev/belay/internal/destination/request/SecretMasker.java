package dev.belay.internal.destination.request;

import static dev.belay.internal.destination.request.SecretRedactor.PLACEHOLDER;

import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.model.Headers;
import dev.belay.spi.Target;
import java.util.ArrayList;
import java.util.Map;
import java.util.TreeMap;

/**
 * Replaces each value of a destination that may be secret, whatever its length. A script that gets
 * the result as its input cannot reveal a secret in any encoding.
 */
public final class SecretMasker {
  private SecretMasker() {}

  /** Returns whether masking changes the URL or the {@code env} that a script gets. */
  public static boolean hasSecretInput(Target target, Map<String, String> env) {
    return !env.isEmpty()
        || (target instanceof HttpReceiver http && http.url().toString().contains("…"));
  }

  public static Map<String, String> maskEnv(Map<String, String> env) {
    var maskedEnv = new TreeMap<>(env);
    maskedEnv.replaceAll((_, _) -> PLACEHOLDER);
    return maskedEnv;
  }

  /** Masks the custom headers, and the parts of the URL that {@link HttpUrl#toString} omits. */
  public static Target maskTarget(Target target) {
    if (!(target instanceof HttpReceiver http)) {
      return target;
    }
    HttpUrl url = http.url();
    String requestTarget =
        url.toString().substring(url.getOrigin().length()).replace("…", PLACEHOLDER);
    var headers = new ArrayList<Map.Entry<String, String>>();
    http.headers()
        .forEach((name, value) ->
            headers.add(
                Map.entry(name, SecretRedactor.isNonSecretHeader(name) ? value : PLACEHOLDER)));
    return http.withRequest(
        new HttpUrl(url.secure(), url.host(), url.port(), requestTarget, url.credentials()),
        Headers.copyOf(headers));
  }
}
