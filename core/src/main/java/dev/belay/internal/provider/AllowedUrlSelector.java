package dev.belay.internal.provider;

import dev.belay.internal.provider.request.FieldSelector;
import dev.belay.internal.provider.request.ParsedRequest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Selects a URL from a request. Belay fetches the URL only if the whole URL matches {@code
 * allowedPattern}.
 */
public record AllowedUrlSelector(FieldSelector urlSelector, Pattern allowedPattern) {
  private static final int MAX_URL_LENGTH = 2048;

  /** Returns the selected URL, or null if it is absent, too long or not allowed. */
  public @Nullable String findAllowedUrl(ParsedRequest request) {
    String url = urlSelector.readValue(request);
    return url != null && url.length() <= MAX_URL_LENGTH && allowedPattern.matcher(url).matches()
        ? url
        : null;
  }
}
