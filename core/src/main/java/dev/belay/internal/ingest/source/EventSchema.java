package dev.belay.internal.ingest.source;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.belay.internal.text.LogSanitizer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A JSON Schema that a source's events are validated against. */
public final class EventSchema {
  private static final JsonMapper JSON = new JsonMapper();
  private static final int MAX_REASON_LENGTH = 500;

  /**
   * Covers the parsed tree, and the errors that a failing alternative of anyOf or oneOf collects.
   */
  private static final int HEAP_BYTES_PER_BODY_BYTE = 128;

  private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /** The keywords whose validators retain every element or property that they have visited. */
  private static final Pattern RETAINING_KEYWORD =
      Pattern.compile("uniqueItems|unevaluated(Items|Properties)");

  private final Schema schema;
  private final boolean retainsValues;

  private EventSchema(Schema schema, boolean retainsValues) {
    this.retainsValues = retainsValues;
    this.schema = schema;
  }

  /**
   * Loads {@code file} and the local files that it references. Nothing is loaded from the network.
   *
   * @throws IllegalArgumentException if the file is missing or not a valid schema
   */
  public static EventSchema load(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("there is no file " + file + ".");
    }
    try {
      Set<String> schemaUris = ConcurrentHashMap.newKeySet();
      schemaUris.add(file.toUri().toString());
      var registry =
          SchemaRegistry.withDefaultDialect(
              SpecificationVersion.DRAFT_2020_12,
              builder ->
                  builder.schemaLoader(loader ->
                      loader
                          .fetchRemoteResources()
                          .allow(iri -> {
                            schemaUris.add(iri.toString());
                            return iri.toString()
                                .matches(
                                    "(file:/(//)?[^/]|classpath:|https?://json-schema\\.org/draft).*");
                          })));
      JsonNode document = JSON.readTree(Files.readAllBytes(file));
      Schema schema = registry.getSchema(SchemaLocation.of(file.toUri().toString()), document);
      String dialect = schema.getSchemaContext().getDialect().getId();
      var schemaErrors = registry.getSchema(SchemaLocation.of(dialect)).validate(document);
      if (!schemaErrors.isEmpty()) {
        throw new IllegalArgumentException(schemaErrors.getFirst().toString());
      }
      schema.initializeValidators();
      return new EventSchema(
          schema, schemaUris.stream().anyMatch(EventSchema::hasRetainingKeyword));
    } catch (IOException | RuntimeException exception) {
      String cause = String.valueOf(exception.getMessage()).lines().findFirst().orElse("");
      String linePrefix =
          exception instanceof JacksonException syntaxException
                  && syntaxException.getLocation() != null
              ? "line " + syntaxException.getLocation().getLineNr() + ": "
              : "";
      throw new IllegalArgumentException(
          file.getFileName()
              + " is not a usable JSON Schema: "
              + linePrefix
              + LogSanitizer.sanitize(cause, MAX_REASON_LENGTH),
          exception);
    }
  }

  /**
   * Returns whether the local file at {@code schemaUri} contains a {@code RETAINING_KEYWORD}. Also
   * returns true if the file cannot be read.
   */
  private static boolean hasRetainingKeyword(String schemaUri) {
    try {
      return schemaUri.startsWith("file:")
          && RETAINING_KEYWORD.matcher(Files.readString(Path.of(URI.create(schemaUri)))).find();
    } catch (IOException | IllegalArgumentException _) {
      return true;
    }
  }

  /** Returns the dead-letter reason for a body that violates the schema, or null if it is valid. */
  public @Nullable String findDeadLetterReason(byte[] json) {
    String violation = findViolation(json, MAX_HEAP_BYTES);
    return violation == null ? null : "schema: " + violation;
  }

  /** Returns the memory to reserve while a body of {@code bodyLength} bytes is validated. */
  public static long estimateHeapBytes(int bodyLength) {
    return Math.min((long) bodyLength * HEAP_BYTES_PER_BODY_BYTE, MAX_HEAP_BYTES);
  }

  public @Nullable String findViolation(byte[] json, long maxHeapBytes) {
    try {
      var tree = new LazyJsonTree(json, maxHeapBytes, retainsValues);
      JsonNode event = tree.readRoot();
      if (event.isMissingNode()) {
        return "the body is empty";
      }
      var errors =
          schema.validate(
              event,
              context -> {
                context.executionConfig(config -> config.failFast(true));
                tree.setErrorCountSupplier(() -> context.getErrors().size());
              });
      return errors.isEmpty()
          ? null
          : LogSanitizer.sanitize(
              errors.getFirst().toString().replaceFirst("^: ", ""), MAX_REASON_LENGTH);
    } catch (LazyJsonTree.MemoryLimitException _) {
      return "validating the body needs more than %d MB of memory. Replay it, or raise the heap (-Xmx)"
          .formatted(maxHeapBytes >> 20);
    } catch (StreamConstraintsException exception) {
      return exception.getOriginalMessage().contains("nesting depth")
          ? "the body is too deeply nested to check: the limit is %d levels"
              .formatted(StreamReadConstraints.DEFAULT_MAX_DEPTH)
          : "the body has a number, a name or a string that is too long to check";
    } catch (JacksonException exception) {
      return "the body is not JSON";
    } catch (StackOverflowError error) {
      // A pattern on a long string, or a recursive schema, uses stack in proportion to the input.
      return "the body is too long or too deeply nested to check";
    }
  }
}
