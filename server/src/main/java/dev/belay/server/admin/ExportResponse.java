package dev.belay.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.event.EventExportWriter;
import dev.belay.internal.operations.EventExport;
import dev.belay.internal.operations.ExportService;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.http.AdminJsonMapper;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.Connections;
import dev.belay.server.http.Parameters;
import dev.belay.server.http.Response;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.exc.JacksonIOException;

/**
 * Streams an export on a virtual thread, as fast as the client reads. If the export fails, the
 * connection is closed without the last chunk, so the client cannot take it for complete.
 */
public final class ExportResponse implements Response {
  private static final Logger LOG = LoggerFactory.getLogger(ExportResponse.class);
  private static final String PROGRESS_PARAMETER = "progress";
  private static final long FLUSH_INTERVAL_MILLIS = 500;

  /** Long enough for a client that pipes the export into a slow program. */
  private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(5);

  /** A line between the events. The last line of a complete export has {@code done}. */
  record Progress(boolean done, long exportedCount, long erasedCount) {}

  private final HttpServerRequest request;
  private final EventExport export;
  private final boolean reportsProgress;

  private ExportResponse(HttpServerRequest request, EventExport export, boolean reportsProgress) {
    this.request = request;
    this.export = export;
    this.reportsProgress = reportsProgress;
  }

  /** Handles {@code GET /export}. Blocks. */
  static Response open(ExportService service, ApiRequest request) {
    Parameters query = request.parseQuery();
    if (query.values().containsKey("limit") || query.values().containsKey("cursor")) {
      throw OperationException.invalid(
          "An export has no limit or cursor. Narrow it with filters, such as since and until.");
    }
    var filters = new LinkedHashMap<>(ListQuery.of(request).filters());
    boolean reportsProgress =
        Parameters.parseValue(
            PROGRESS_PARAMETER,
            filters.getOrDefault(PROGRESS_PARAMETER, "false"),
            "true or false",
            text -> Optional.ofNullable(Map.of("true", true, "false", false).get(text)));
    filters.remove(PROGRESS_PARAMETER);
    return open(service, request.context().request(), filters, reportsProgress);
  }

  /** Returns the export as a file for a browser. The caller must send the response. Blocks. */
  public static Response openDownload(
      ExportService service, HttpServerRequest request, Map<String, String> filters) {
    return open(service, request, filters, false);
  }

  private static Response open(
      ExportService service,
      HttpServerRequest request,
      Map<String, String> filters,
      boolean reportsProgress) {
    if (request.version() == HttpVersion.HTTP_1_0 && !reportsProgress) {
      throw OperationException.invalid(
          "An export needs HTTP/1.1, because HTTP/1.0 cannot tell a truncated response from a complete one. In nginx, set proxy_http_version 1.1.");
    }
    EventExport export = service.openExport(SearchFilter.parse(filters, Instant.now()));
    return new ExportResponse(request, export, reportsProgress);
  }

  @Override
  public void sendTo(HttpServerResponse response) {
    Thread.ofVirtual().name("belay-export").start(() -> writeOrAbort(response));
  }

  private void writeOrAbort(HttpServerResponse response) {
    boolean isComplete = false;
    try {
      isComplete = writeResponse(response);
    } catch (IOException | JacksonIOException _) {
      // The client is gone or stalled.
    } catch (RuntimeException exception) {
      if (!response.closed()) {
        LOG.error(
            "An export failed: exported_count={} cause={}",
            export.getExportedCount(),
            exception.getMessage(),
            exception instanceof LedgerException ? null : exception);
      }
    } finally {
      if (!isComplete) {
        Connections.abortConnection(request.connection());
      }
    }
  }

  /** Returns false if the client has disconnected. */
  private boolean writeResponse(HttpServerResponse response) throws IOException {
    var output = new ResponseOutputStream(response, response::closed, WRITE_TIMEOUT);
    // The export is closed before the response ends, so a client can start its next one at once.
    try (export) {
      response
          .putHeader("Content-Type", "application/x-ndjson")
          .putHeader("Content-Disposition", "attachment; filename=events.ndjson");
      // Closing the writer would end the response, even after a failure.
      var writer = new EventExportWriter(output);
      long flushAtMillis = 0;
      while (!export.isFinished()) {
        if (response.closed()) {
          return false;
        }
        if (MonotonicClock.getMillis() >= flushAtMillis) {
          writeProgress(writer, output);
          output.sendChunk();
          flushAtMillis = MonotonicClock.getMillis() + FLUSH_INTERVAL_MILLIS;
        }
        export.runStep(writer::writeEvent);
      }
      writeProgress(writer, output);
    }
    output.close();
    return true;
  }

  private void writeProgress(EventExportWriter writer, ResponseOutputStream output)
      throws IOException {
    writer.flush();
    if (reportsProgress) {
      var progress =
          new Progress(export.isFinished(), export.getExportedCount(), export.getErasedCount());
      output.write(
          (AdminJsonMapper.MAPPER.writeValueAsString(Map.of(PROGRESS_PARAMETER, progress)) + "\n")
              .getBytes(UTF_8));
    }
  }
}
