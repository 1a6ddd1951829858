package dev.belay.internal.script;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A compiled script. Thread-safe. No state passes between two runs. */
public interface Script {
  /** In characters. Svix has the same limit. */
  int MAX_CODE_LENGTH = 51_200;

  /** The limit on the UTF-8 JSON text of {@code payload}, in the input and in the output. */
  int MAX_PAYLOAD_BYTES = 2 << 20;

  /**
   * The argument of {@code handler}.
   *
   * @param payloadJson the JSON text of {@code payload}
   */
  record Input(
      String method,
      String url,
      Map<String, String> headers,
      String payloadJson,
      @Nullable String eventType,
      Map<String, String> env) {}

  /**
   * The value that {@code handler} returned.
   *
   * @param payloadJson the JSON text of {@code payload}, or null if the script did not change it
   * @param assignedHeaderNames the headers that the script assigned, even if to their input values
   * @param logLines the console output
   */
  record Output(
      String method,
      String url,
      Map<String, String> headers,
      Set<String> assignedHeaderNames,
      @Nullable String payloadJson,
      boolean cancel,
      List<String> logLines) {}

  /**
   * Runs the script on one of the sandbox's threads, without blocking. The future fails with a
   * {@link ScriptException} if the script is at fault.
   */
  CompletableFuture<Output> run(Input input);

  /**
   * Runs only the top-level code, and checks that it declares {@code handler}. Fails as {@link
   * #run} does.
   */
  CompletableFuture<?> check();
}
