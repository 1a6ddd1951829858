package dev.belay.server.config;

import dev.belay.config.ConfigException;
import java.util.ArrayList;
import java.util.Map;

/** The variable that lets a configuration refer to its own public listener. */
final class ListenUrlVariable {
  private static final String NAME = "BELAY_LISTEN_URL";

  private ListenUrlVariable() {}

  /** Adds the variable, unless it is already set or the port is not known before it is bound. */
  static void define(Map<String, String> variables, ListenAddress listen, boolean hasTls) {
    if (listen.port() == 0) {
      return;
    }
    String host =
        switch (listen.host()) {
          case "0.0.0.0" -> "127.0.0.1";
          case "::" -> "::1";
          default -> listen.host();
        };
    variables.putIfAbsent(
        NAME, (hasTls ? "https://" : "http://") + new ListenAddress(host, listen.port()));
  }

  /** Adds the cause to an error that reports the variable as unset. */
  static ConfigException addAdvice(ConfigException exception) {
    if (exception.getErrors().stream().noneMatch(error -> error.contains(NAME))) {
      return exception;
    }
    var errors = new ArrayList<>(exception.getErrors());
    errors.add(
        "Belay sets %s from listen, unless its port is 0. Set listen to a fixed port, or replace the variable with a URL."
            .formatted(NAME));
    return new ConfigException(errors);
  }
}
