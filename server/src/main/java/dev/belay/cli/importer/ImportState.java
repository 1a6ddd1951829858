package dev.belay.cli.importer;

import dev.belay.cli.client.CommandException;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The append-only record of earlier runs. A line is the id of something that was imported, or
 * {@code KEY=DIGEST} for a secret that was written to Belay and that Belay does not return. Digests
 * include Svix's token, so the file is of no use for guessing a secret. Thread-safe.
 */
public final class ImportState {
  private static final int DIGEST_BYTES = 12;

  private final Path file;
  private final Secret digestKey;
  private final boolean isReadOnly;
  private final Set<String> ids = ConcurrentHashMap.newKeySet();
  private final Map<String, String> digestsByKey = new ConcurrentHashMap<>();

  /** Terminates the last line of the file, which a crash may have truncated. */
  private String linePrefix = "";

  private ImportState(Path file, Secret digestKey, boolean isReadOnly) {
    this.file = file;
    this.digestKey = digestKey;
    this.isReadOnly = isReadOnly;
  }

  /** If {@code isReadOnly}, additions are kept only in memory. */
  public static ImportState load(Path file, Secret svixToken, boolean isReadOnly) {
    var state = new ImportState(file, svixToken, isReadOnly);
    try {
      String text = Files.exists(file) ? Files.readString(file) : "";
      for (String entry : text.split("\\s+", -1)) {
        int separatorIndex = entry.indexOf('=');
        if (separatorIndex >= 0) {
          state.digestsByKey.put(
              entry.substring(0, separatorIndex), entry.substring(separatorIndex + 1));
        } else {
          state.ids.add(entry);
        }
      }
      state.linePrefix = text.isEmpty() || text.endsWith("\n") ? "" : "\n";
      return state;
    } catch (IOException exception) {
      throw state.createFileException("read", exception);
    }
  }

  Path getFile() {
    return file;
  }

  boolean containsId(String id) {
    return ids.contains(id);
  }

  /** Is called before the resource is created, so that an interrupted run cannot omit it. */
  void addId(String id) {
    if (ids.add(id)) {
      appendLine(id);
    }
  }

  boolean containsSecret(String key) {
    return digestsByKey.containsKey(computeDigest(key, ""));
  }

  /** Returns whether {@code value} was the last one to be written to the setting {@code key}. */
  boolean isSecretCurrent(String key, String value) {
    return computeDigest(key, value).equals(digestsByKey.get(computeDigest(key, "")));
  }

  void recordSecret(String key, String value) {
    String keyDigest = computeDigest(key, "");
    String valueDigest = computeDigest(key, value);
    if (!valueDigest.equals(digestsByKey.put(keyDigest, valueDigest))) {
      appendLine(keyDigest + "=" + valueDigest);
    }
  }

  private String computeDigest(String key, String value) {
    return HexFormat.of()
        .formatHex(Sha256.hashStrings(digestKey.reveal(), key, value), 0, DIGEST_BYTES);
  }

  private synchronized void appendLine(String line) {
    if (isReadOnly) {
      return;
    }
    try {
      Files.writeString(
          file, linePrefix + line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      linePrefix = "";
    } catch (IOException exception) {
      throw createFileException("write", exception);
    }
  }

  private CommandException createFileException(String verb, IOException exception) {
    return CommandException.ofFailure(
        "cannot %s the state file %s: %s. Choose another with --state."
            .formatted(verb, file, CommandException.describeCause(exception)));
  }
}
