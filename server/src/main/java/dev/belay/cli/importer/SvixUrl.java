package dev.belay.cli.importer;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.client.ListenerClient;
import dev.belay.internal.crypto.Secret;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Selects the only URL that Svix's token is sent to. */
public final class SvixUrl {
  private static final Set<String> REGIONS = Set.of("us", "eu", "in", "ca", "au");

  private SvixUrl() {}

  /**
   * Returns {@code url} without {@code /api/v1}, or else the URL of the token's region. Unlike in
   * Svix's SDKs, a token with no region has no default, because it may be a self-hosted server's.
   */
  public static ListenerClient resolveAddress(@Nullable String url, Secret token) {
    if (url == null || url.isBlank()) {
      String region = token.reveal().substring(token.reveal().lastIndexOf('.') + 1);
      if (!REGIONS.contains(region)) {
        throw CommandException.ofUsageError(
            "Svix's token has no region suffix, such as .eu. Pass --svix-url, or set SVIX_URL.");
      }
      return ListenerClient.fromUrlOption("https://api." + region + ".svix.com");
    }
    String baseUrl = url.strip().replaceFirst("(/api/v1)?/*$", "");
    try {
      return ListenerClient.fromUrlOption(url.contains("://") ? baseUrl : "https://" + baseUrl);
    } catch (CommandException _) {
      throw CommandException.ofUsageError(
          "--svix-url or SVIX_URL must be a plain address, such as https://api.eu.svix.com.");
    }
  }
}
