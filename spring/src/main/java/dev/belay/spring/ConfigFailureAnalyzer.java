package dev.belay.spring;

import dev.belay.config.ConfigException;
import java.util.stream.Collectors;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports invalid {@code belay.*} properties at startup, instead of a stack trace. */
final class ConfigFailureAnalyzer extends AbstractFailureAnalyzer<ConfigException> {
  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, ConfigException cause) {
    return new FailureAnalysis(
        cause.getErrors().stream()
            .map(error -> error.replaceFirst("^configuration: ", "belay."))
            .collect(Collectors.joining("\n")),
        "Correct these properties. Each destination needs a url or a @WebhookHandler with the same name.",
        cause);
  }
}
