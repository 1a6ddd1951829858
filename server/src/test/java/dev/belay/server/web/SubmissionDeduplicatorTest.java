package dev.belay.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.model.LedgerException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubmissionDeduplicatorTest {
  private static final String SESSION_TOKEN = "test-session";

  private final FormToken token = FormToken.generate(SESSION_TOKEN);
  private Engine engine;
  private SubmissionDeduplicator deduplicator;

  @BeforeEach
  void startEngine(@TempDir Path dataDirectory) {
    EngineConfig config =
        ConfigReader.read("database: .", dataDirectory.resolve("belay.yaml"), Map.of());
    engine = Engine.open(EngineMode.Embedded.DEFAULT, config, TransportRegistry.of(), null);
    engine.start();
    deduplicator =
        new SubmissionDeduplicator(
            WebApp.CONSOLE,
            engine
                .getSending()
                .createFormSubmissionStore(SESSION_TOKEN, Instant.now().plus(Duration.ofHours(1))));
  }

  @AfterEach
  void closeEngine() {
    engine.close();
  }

  private PageResponse submitForm(Supplier<PageResponse> handler) {
    return deduplicator.runOnce(token, "/console/form", "a=1", null, handler);
  }

  @Test
  void repeatDuringSlowSubmissionRedirectsToFirstResult() {
    var firstResult = new PageResponse.Redirect("/first");
    var submissionId = new AtomicReference<String>();

    submitForm(() -> {
      var repeatedResponse =
          (PageResponse.Redirect) submitForm(() -> new PageResponse.Redirect("/second"));
      submissionId.set(repeatedResponse.location().replace("/console/submissions/", ""));
      assertThat(deduplicator.showResult(submissionId.get()))
          .isEqualTo(PageResponse.ofTemplate("submissionPending"));
      return firstResult;
    });

    assertThat(deduplicator.showResult(submissionId.get())).isEqualTo(firstResult);
  }

  @Test
  void submissionWithUnknownOutcomeIsNotRunAgain() {
    var errorResponse =
        (PageResponse.Html)
            submitForm(() -> {
              throw new LedgerException("the connection was lost during the commit");
            });

    assertThat(errorResponse.status()).isEqualTo(503);
    assertThat(errorResponse.text()).contains("may have taken effect");
    assertThat(submitForm(() -> new PageResponse.Redirect("/second"))).isEqualTo(errorResponse);
  }
}
