package dev.belay.internal.content;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.belay.internal.destination.request.SecretMasker;
import dev.belay.internal.destination.request.SecretRedactor;
import dev.belay.internal.provider.request.JsonStreams;
import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptException;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.spi.SourceFormat;
import dev.belay.spi.Target;
import dev.belay.spi.Transform;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes fields, and then runs a script. */
public final class CompiledTransform implements Transform {
  /** Removing fields from this much JSON takes about as long as signing 256 KB. */
  private static final int MAX_INLINE_BYTES = 64 << 10;

  private static final int MAX_REASON_LENGTH = 500;

  /**
   * The settings, which determine equality.
   *
   * @param pointers JSON pointers, in which a segment {@code *} matches any name or index
   * @param code null if there is no script
   */
  public record Settings(List<String> pointers, @Nullable String code, Map<String, String> env) {
    /** Omits the code and {@code env}, which may hold secrets. */
    @Override
    public String toString() {
      return "Transform" + pointers;
    }
  }

  private final Settings settings;
  private final FieldRemover remover;
  private final @Nullable Script script;

  /** {@code script} is the compiled code of {@code settings}. */
  public CompiledTransform(Settings settings, @Nullable Script script) {
    this.settings = settings;
    this.remover = new FieldRemover(settings.pointers());
    this.script = script;
  }

  public Settings getSettings() {
    return settings;
  }

  public CompiledTransform withEnv(Map<String, String> env) {
    return new CompiledTransform(new Settings(settings.pointers(), settings.code(), env), script);
  }

  @Override
  public @Nullable String getCode() {
    return settings.code();
  }

  @Override
  public Map<String, String> getEnv() {
    return settings.env();
  }

  @Override
  public int getMaxInlineBytes() {
    return script == null ? MAX_INLINE_BYTES : -1;
  }

  /** The key of a published event, whose format is unknown, may be the value of any field. */
  @Override
  public boolean mayRemoveKey(SourceFormat format) {
    return !settings.pointers().isEmpty()
        && (!format.isKnown() || format.keyPaths().stream().anyMatch(remover::overlapsPath));
  }

  @Override
  public long estimateMemoryBytes(int contentBytes) {
    // The remover needs a decoded form field, an output buffer and the trimmed output.
    return 3L * contentBytes
        + (script == null ? 0 : ScriptExchange.estimateMemoryBytes(contentBytes));
  }

  @Override
  public CompletableFuture<Result> apply(Event event, Target target, SourceFormat format) {
    try {
      Event reducedEvent =
          settings.pointers().isEmpty() ? event : removeFields(event, target, format);
      if (script == null) {
        return completedFuture(new Result.Transformed(reducedEvent, target, List.of()));
      }
      var exchange = new ScriptExchange(reducedEvent, target, format, settings.env());
      return script
          .run(exchange.getInput())
          .thenApply(output -> readOutput(exchange, output, target))
          .exceptionallyCompose(failure ->
              readFailure(script, unwrapScriptException(failure), reducedEvent, target, format));
    } catch (ContentException exception) {
      return completedFuture(createFailure(exception, target, List.of()));
    }
  }

  private Event removeFields(Event event, Target target, SourceFormat format) {
    var decodedBody = new DecodedBody(event.payload(), format);
    byte[] body = remover.removeFields(decodedBody, format);
    if (body == null) {
      return event;
    }
    Headers headers = ContentHeaders.removeBodyHeaders(event.payload().headers(), format);
    if (headers.getFirst("Content-Type") == null) {
      headers =
          headers.with(
              "Content-Type",
              JsonStreams.startsWithObjectOrArray(body)
                  ? "application/json"
                  : DecodedBody.FORM_TYPE);
    }
    return RemovedKeyFilter.clearRemovedKey(
        event.withBody(body).withHeaders(headers), target, decodedBody.getContent());
  }

  private Result readOutput(ScriptExchange exchange, Script.Output output, Target target) {
    try {
      return output.cancel()
          ? new Result.Cancelled(output.logLines())
          : exchange.applyOutput(output);
    } catch (ContentException exception) {
      return createFailure(exception, target, output.logLines());
    }
  }

  /**
   * Roles that may not read secrets read the reason, and an error can quote a secret in a form that
   * no redactor recognizes. So the reason has the script's text only if a run without secrets fails
   * alike. Otherwise the text is a console line, which only a preview shows.
   */
  private CompletableFuture<Result> readFailure(
      Script failedScript,
      ScriptException exception,
      Event event,
      Target target,
      SourceFormat format) {
    Result.Failed failure = createFailure(exception, target, exception.getLogLines());
    if (!exception.hasScriptText() || !SecretMasker.hasSecretInput(target, settings.env())) {
      return completedFuture(failure);
    }
    var maskedExchange =
        new ScriptExchange(
            event, SecretMasker.maskTarget(target), format, SecretMasker.maskEnv(settings.env()));
    return failedScript
        .run(maskedExchange.getInput())
        .handle((_, maskedFailure) ->
            maskedFailure != null
                    && formatReason(unwrapScriptException(maskedFailure), target)
                        .equals(failure.reason())
                ? failure
                : omitScriptText(failure));
  }

  private static Result omitScriptText(Result.Failed failure) {
    return new Result.Failed(
        failure.reason().replaceFirst("(?s)^(transform: (?:line \\d+: )?).*", "$1")
            + "the script failed with an error that may quote a secret. An admin's preview of the event shows it",
        Stream.concat(failure.logLines().stream(), Stream.of(failure.reason())).toList());
  }

  /** Rethrows a {@code failure} that is not the script's fault, so that the attempt is retried. */
  private static ScriptException unwrapScriptException(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (cause instanceof ScriptException exception) {
      return exception;
    }
    throw new CompletionException(cause);
  }

  private Result.Failed createFailure(Exception exception, Target target, List<String> logLines) {
    return new Result.Failed(formatReason(exception, target), logLines);
  }

  private String formatReason(Exception exception, Target target) {
    String cause =
        SecretRedactor.create(target, settings.env())
            .redactText(String.valueOf(exception.getMessage()));
    return "transform: " + LogSanitizer.sanitize(cause, MAX_REASON_LENGTH);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CompiledTransform transform && settings.equals(transform.settings);
  }

  @Override
  public int hashCode() {
    return settings.hashCode();
  }

  @Override
  public String toString() {
    return settings.toString();
  }
}
