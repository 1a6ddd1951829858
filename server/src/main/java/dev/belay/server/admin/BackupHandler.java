package dev.belay.server.admin;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.sqlite.BackupRestorer;
import dev.belay.model.OperationException;
import dev.belay.operations.Operations;
import dev.belay.server.http.ApiHandler;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.Response;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Streams a copy of the database to the client. The client cannot specify a path on the server. */
final class BackupHandler implements ApiHandler {
  record MasterKeyResponse(@Nullable String masterKey) {}

  private static final String TEMPORARY_BACKUP_FILE_NAME = "backup.partial";

  private final Operations operations;
  private final BlockingExecutor executor;

  /** Null if the database is PostgreSQL. */
  private final @Nullable Path dataDirectory;

  private final Semaphore backupPermit = new Semaphore(1);

  BackupHandler(Operations operations, BlockingExecutor executor, DatabaseLocation database) {
    this.operations = operations;
    this.executor = executor;
    this.dataDirectory = database.findDirectory().orElse(null);
    if (dataDirectory != null) {
      deleteFile(dataDirectory.resolve(TEMPORARY_BACKUP_FILE_NAME));
    }
  }

  @Override
  public Future<Response> handle(ApiRequest request) {
    if (dataDirectory == null) {
      throw OperationException.invalid(
          "The database is PostgreSQL, so back up Belay's schema with pg_dump.");
    }
    if (!backupPermit.tryAcquire()) {
      throw OperationException.conflict(
          "Another backup is in progress. Try again when it is done.");
    }
    Path copyFile = dataDirectory.resolve(TEMPORARY_BACKUP_FILE_NAME);
    return executor
        .submit(() -> createBackupResponse(copyFile))
        .andThen(_ -> backupPermit.release());
  }

  /** Returns the master key that Belay generated, if any. A configured key is never returned. */
  MasterKeyResponse readGeneratedMasterKey() {
    Path file =
        dataDirectory == null ? null : dataDirectory.resolve(BackupRestorer.MASTER_KEY_FILE);
    try {
      return new MasterKeyResponse(
          file == null || Files.notExists(file) ? null : Files.readString(file).strip());
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  /**
   * Copies the database to {@code copyFile}, and returns a response that streams the copy. The file
   * is unlinked as soon as it is open, so its disk space is freed whether the request succeeds or
   * fails.
   */
  private Response createBackupResponse(Path copyFile) {
    try {
      operations.backup(copyFile);
      FileChannel copy = FileChannel.open(copyFile);
      Response content = response -> sendAndCloseFile(response, copy);
      return content.asDownload("belay.db");
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    } finally {
      deleteFile(copyFile);
    }
  }

  private void sendAndCloseFile(HttpServerResponse response, FileChannel copy) {
    // sendFile can throw, for example if the connection is closed. Calling it inside compose turns
    // that exception into a failed future.
    Future.succeededFuture()
        .compose(_ -> response.sendFile(copy))
        .onFailure(_ -> response.reset())
        .eventually(() -> executor.submit(() -> closeFile(copy)));
  }

  /** Closes {@code file}. Closing an unlinked file blocks while the file system frees its space. */
  private static FileChannel closeFile(FileChannel file) {
    try (file) {
      return file;
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  private static void deleteFile(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
