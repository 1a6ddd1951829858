package dev.belay.cli.command;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.client.ListenerClient;
import dev.belay.internal.apikey.ApiKeyService;
import dev.belay.internal.crypto.Secret;
import dev.belay.server.AdminTokenFile;
import dev.belay.server.config.ServerConfigReader;
import dev.belay.server.config.ServerConnectionConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Finds the admin listener and its token for {@code command}. */
record AdminClientFactory(BaseCommand command) {
  /** {@code url} and {@code token} are the options, which override the configuration file. */
  AdminClient createClient(@Nullable String url, @Nullable String token) {
    String explicitToken = token != null ? token : findTokenVariable(url);
    if (url != null && explicitToken != null) {
      return new AdminClient(ListenerClient.fromUrlOption(url), new Secret(explicitToken.strip()));
    }
    if (!command.hasConfigOption() && !Files.exists(command.getConfigFile())) {
      throw CommandException.ofUsageError(
          "there is no belay.yaml in this directory. Specify the server's file with --config, or pass both --url and --token.");
    }
    ServerConnectionConfig accessConfig =
        ServerConfigReader.readConnectionConfig(
            command.getConfigFile(), command.getContext().env());
    return new AdminClient(
        url != null
            ? ListenerClient.fromUrlOption(url)
            : ListenerClient.fromConfig(
                "admin.listen", accessConfig.admin().listen(), accessConfig.admin().tls()),
        explicitToken != null ? new Secret(explicitToken.strip()) : loadAdminToken(accessConfig));
  }

  /**
   * Without {@code url}, another server's admin token is ignored. An API key is not, because the
   * command would otherwise run as {@code admin.token} and be audited as it.
   */
  private @Nullable String findTokenVariable(@Nullable String url) {
    String token = command.getContext().env().get("BELAY_TOKEN");
    return url != null || (token != null && token.strip().startsWith(ApiKeyService.TOKEN_PREFIX))
        ? token
        : null;
  }

  private Secret loadAdminToken(ServerConnectionConfig accessConfig) {
    Secret configuredToken = accessConfig.admin().token();
    if (configuredToken != null) {
      return configuredToken;
    }
    Path dataDirectory =
        accessConfig
            .database()
            .findDirectory()
            .orElseThrow(() ->
                CommandException.ofUsageError(
                    "the configuration has no admin.token. Add it, or pass --token."));
    try {
      return AdminTokenFile.readToken(dataDirectory);
    } catch (NoSuchFileException exception) {
      throw CommandException.ofFailure(
          "there is no %s, so the server has not run yet. Start it with: %s"
              .formatted(
                  AdminTokenFile.getPath(dataDirectory), command.formatSuggestedCommand("serve")));
    } catch (IOException exception) {
      throw CommandException.ofFailure(
          "cannot read %s: %s. Run this as the server's user, or pass --token."
              .formatted(
                  AdminTokenFile.getPath(dataDirectory),
                  CommandException.describeCause(exception)));
    }
  }
}
