package dev.belay.internal.store.postgres;

import dev.belay.internal.crypto.Secret;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.postgresql.PGProperty;

/**
 * Translates the options of a connection URL from libpq's names to the JDBC driver's. The driver
 * ignores names that it does not know, which would silently drop a security requirement.
 */
public final class PostgresOptions {
  private static final Map<String, String> DRIVER_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "fallback_application_name", "ApplicationName",
          "channel_binding", "channelBinding",
          "connect_timeout", "connectTimeout",
          "gssencmode", "gssEncMode",
          "krbsrvname", "kerberosServerName",
          "require_auth", "requireAuth",
          "sslnegotiation", "sslNegotiation");

  /** The libpq options whose values, as well as their names, differ in the driver. */
  private static final Map<String, Translation> TRANSLATIONS =
      Map.of(
          "target_session_attrs",
              new Translation(
                  "targetServerType",
                  Map.of("read-write", "primary", "primary", "primary", "any", "primary")),
          "keepalives", new Translation("tcpKeepAlive", Map.of("0", "false", "1", "true")),
          "load_balance_hosts",
              new Translation("loadBalanceHosts", Map.of("disable", "false", "random", "true")));

  /** The driver takes these from the address, and ignores options with these names. */
  private static final Set<PGProperty> ADDRESS_PROPERTIES =
      Set.of(PGProperty.PG_HOST, PGProperty.PG_PORT, PGProperty.PG_DBNAME);

  private record Translation(String driverName, Map<String, String> values) {}

  private PostgresOptions() {}

  /** Returns whether {@code name} is a driver option, or a libpq option that has an equivalent. */
  public static boolean isSupported(String name) {
    PGProperty property = PGProperty.forName(DRIVER_NAMES.getOrDefault(name, name));
    return TRANSLATIONS.containsKey(name)
        || (property != null && !ADDRESS_PROPERTIES.contains(property));
  }

  /**
   * Returns the driver's form of {@code options}, whose names must all be supported.
   *
   * @throws IllegalArgumentException if a value is unsupported or options conflict. The caller
   *     prefixes the message with "database ".
   */
  public static Map<String, Secret> translate(Map<String, Secret> options) {
    var driverOptions = new HashMap<String, Secret>();
    options.forEach((name, value) -> {
      if (name.equals("fallback_application_name") && options.containsKey("application_name")) {
        return;
      }
      Map.Entry<String, Secret> option = translateOption(name, value);
      Secret previous = driverOptions.put(option.getKey(), option.getValue());
      if (previous != null && !previous.equals(option.getValue())) {
        throw new IllegalArgumentException(
            "sets the option %s under two names, with different values. Remove one."
                .formatted(option.getKey()));
      }
    });
    translateRootCertificate(driverOptions);
    return Map.copyOf(driverOptions);
  }

  private static Map.Entry<String, Secret> translateOption(String name, Secret value) {
    Translation translation = TRANSLATIONS.get(name);
    if (translation == null) {
      return Map.entry(DRIVER_NAMES.getOrDefault(name, name), value);
    }
    String driverValue = translation.values().get(value.reveal());
    if (driverValue == null) {
      throw new IllegalArgumentException(
          "has an unsupported value for the option %s. Use one of: %s."
              .formatted(name, String.join(", ", new TreeSet<>(translation.values().keySet()))));
    }
    return Map.entry(translation.driverName(), new Secret(driverValue));
  }

  /** Gives {@code sslrootcert} the effect on {@code sslmode} that it has in libpq. */
  private static void translateRootCertificate(Map<String, Secret> options) {
    Secret rootCertificate = options.get("sslrootcert");
    if (rootCertificate == null) {
      return;
    }
    var verifyFull = new Secret("verify-full");
    if (rootCertificate.reveal().equals("system")) {
      if (!options.computeIfAbsent("sslmode", _ -> verifyFull).equals(verifyFull)) {
        throw new IllegalArgumentException(
            "has sslrootcert=system, which trusts any public certificate unless the host name is checked. Set sslmode=verify-full.");
      }
      options.remove("sslrootcert");
      options.putIfAbsent("sslfactory", new Secret("org.postgresql.ssl.DefaultJavaSSLFactory"));
    } else {
      options.replace("sslmode", new Secret("require"), new Secret("verify-ca"));
    }
  }
}
