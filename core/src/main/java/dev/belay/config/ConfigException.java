package dev.belay.config;

import java.util.List;

/** Thrown when a configuration is invalid. It lists every validation error. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient List<String> errors;

  /** Creates an exception whose message has one line for each of {@code errors}. */
  public ConfigException(List<String> errors) {
    super(String.join("\n", errors));
    this.errors = List.copyOf(errors);
  }

  /** Returns the errors in file order, each in the form {@code belay.yaml:14: <error>. <fix>.} */
  public List<String> getErrors() {
    return errors;
  }
}
