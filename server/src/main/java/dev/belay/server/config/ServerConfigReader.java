package dev.belay.server.config;

import dev.belay.config.ConfigException;
import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.StorageConfigReader;
import dev.belay.internal.config.destination.DestinationTypes;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.crypto.Secret;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a server's configuration file. Each public method throws a {@link ConfigException} that
 * lists every error.
 */
public final class ServerConfigReader {
  private static final ListenAddress DEFAULT_LISTEN = new ListenAddress("0.0.0.0", 8080);
  private static final ListenAddress DEFAULT_ADMIN_LISTEN = new ListenAddress("127.0.0.1", 8081);

  private ServerConfigReader() {}

  public static ServerConfig read(Path file, Map<String, String> environment) {
    var variables = new HashMap<>(environment);
    ConfigNode root = ConfigNode.parseFile(file, variables);
    if (!root.isText() && root.asMap().isEmpty()) {
      root.throwIfInvalid();
      root.reportError("is empty. Add sources and destinations, or restore the file.");
    }
    checkDatabaseRequirements(root);
    checkCertificates(root);
    ServerConnectionConfig connectionConfig = parseConnectionConfig(root);
    // Variables are expanded when a value is read, so this applies to every setting below.
    ListenUrlVariable.define(variables, connectionConfig.listen(), connectionConfig.tls() != null);
    ConfigNode oidc = root.get("admin").get("oidc");
    var config =
        new ServerConfig(
            connectionConfig.listen(),
            connectionConfig.tls(),
            withSendToken(connectionConfig.admin(), root),
            oidc.isPresent() ? OidcConfigReader.read(oidc) : null,
            ConfigReader.parse(root, Map.of(), DestinationTypes.load()),
            root.get("proxy").isPresent());
    try {
      root.throwIfInvalid();
    } catch (ConfigException exception) {
      throw ListenUrlVariable.addAdvice(exception);
    }
    return config;
  }

  /** Like {@link #read}, for a server that still has the listeners of {@code startupConfig}. */
  public static ServerConfig reload(
      Path file, Map<String, String> environment, ServerConfig startupConfig) {
    var variables = new HashMap<>(environment);
    ListenUrlVariable.define(variables, startupConfig.listen(), startupConfig.tls() != null);
    return read(file, variables);
  }

  /**
   * Reads only the settings needed to connect to the server, so the environment variables that
   * other sections reference need not be set.
   */
  public static ServerConnectionConfig readConnectionConfig(
      Path file, Map<String, String> environment) {
    ConfigNode root = ConfigNode.parseFile(file, environment);
    ServerConnectionConfig connectionConfig = parseConnectionConfig(root);
    root.throwIfInvalid();
    return connectionConfig;
  }

  private static ServerConnectionConfig parseConnectionConfig(ConfigNode root) {
    ConfigNode admin = root.get("admin").allowKeys("listen", "tls", "token", "send-token", "oidc");
    ListenAddress listen = readListenAddress(root.get("listen"), DEFAULT_LISTEN);
    ListenAddress adminListen = readListenAddress(admin.get("listen"), DEFAULT_ADMIN_LISTEN);
    if (hasPortConflict(listen, adminListen)) {
      (admin.get("listen").isPresent() ? admin.get("listen") : root.get("listen"))
          .reportError(
              "puts both listeners on port %d. Use different ports for listen and admin.listen."
                  .formatted(listen.port()));
    }
    return new ServerConnectionConfig(
        listen,
        readTlsFiles(root.get("tls")),
        new AdminConfig(
            adminListen, readTlsFiles(admin.get("tls")), readToken(admin.get("token")), null),
        StorageConfigReader.readDatabaseLocation(root));
  }

  private static AdminConfig withSendToken(AdminConfig admin, ConfigNode root) {
    ConfigNode node = root.get("admin").get("send-token");
    Secret sendToken = readToken(node);
    if (sendToken != null && sendToken.equals(admin.token())) {
      node.reportError(
          "is the same as admin.token, so it would grant full access. Use a different token.");
    }
    return new AdminConfig(admin.listen(), admin.tls(), admin.token(), sendToken);
  }

  private static ListenAddress readListenAddress(ConfigNode node, ListenAddress defaultAddress) {
    return node.parseAs(
            text -> ListenAddress.parse(text, defaultAddress.host()),
            "a host and a port up to 65535, such as " + defaultAddress)
        .orElse(defaultAddress);
  }

  private static @Nullable TlsFiles readTlsFiles(ConfigNode node) {
    if (!node.isPresent()) {
      return null;
    }
    node.allowKeys("certificate", "key");
    Optional<Path> certificate =
        node.get("certificate")
            .require("Set it to a PEM certificate chain, such as fullchain.pem.")
            .asPath();
    Optional<Path> key =
        node.get("key").require("Set it to a PEM private key, such as privkey.pem.").asPath();
    return certificate.flatMap(chain -> key.map(file -> new TlsFiles(chain, file))).orElse(null);
  }

  /**
   * Validates the certificates and keys. Only the server calls this, so that a CLI user needs no
   * read access to the keys.
   */
  private static void checkCertificates(ConfigNode root) {
    for (ConfigNode node : List.of(root.get("tls"), root.get("admin").get("tls"))) {
      try {
        Optional.ofNullable(readTlsFiles(node)).ifPresent(TlsFiles::readCertifiedKey);
      } catch (IllegalArgumentException exception) {
        node.reportError("cannot be used: " + exception.getMessage());
      }
    }
  }

  private static boolean hasPortConflict(ListenAddress first, ListenAddress second) {
    return first.port() != 0
        && first.port() == second.port()
        && (first.host().equals(second.host())
            || Stream.of(first.host(), second.host()).anyMatch(Set.of("0.0.0.0", "::")::contains));
  }

  private static @Nullable Secret readToken(ConfigNode node) {
    return node.parseSecret(
            text ->
                Optional.of(text)
                    .filter(token -> token.matches("\\p{Graph}{16,}"))
                    .map(Secret::new),
            "at least 16 ASCII characters with no spaces. Generate one with: openssl rand -base64 32")
        .orElse(null);
  }

  /**
   * Reports the settings that the database engine requires but are missing, and those that it does
   * not support.
   */
  private static void checkDatabaseRequirements(ConfigNode root) {
    if (StorageConfigReader.readDatabaseLocation(root).findDirectory().isEmpty()) {
      String remedy =
          "With PostgreSQL it is not generated automatically, so set the same value on all nodes. Generate one with: openssl rand -base64 32";
      root.get("admin").get("token").require(remedy);
      root.get("master-key").require(remedy);
      return;
    }
    if (root.get("database-schema").isPresent()) {
      root.get("database-schema")
          .reportError(
              "needs PostgreSQL, but database is a directory. Set database to a postgres:// URL, or remove database-schema.");
    }
    if (root.get("role")
        .asText()
        .filter(role -> role.matches("(?i)ingress|delivery"))
        .isPresent()) {
      root.get("role")
          .reportError(
              "needs PostgreSQL: the embedded database supports only one process, whose role must be all.");
    }
  }
}
