package dev.belay.internal.masterkey;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.crypto.MasterKeyList;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.SecretFiles;
import dev.belay.internal.store.sqlite.BackupRestorer;
import dev.belay.model.LedgerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a node's master keys come from: the {@code master-key} setting, or else a generated file in
 * the data directory. Both list the newest key first.
 *
 * @param dataDirectory null for PostgreSQL
 */
public record MasterKeySource(List<Secret> configuredKeys, @Nullable Path dataDirectory) {
  /** Returns the id of the first configured key, or null if none is configured. */
  public @Nullable String computeFirstKeyId() {
    return configuredKeys.isEmpty()
        ? null
        : EncryptionKey.parse(configuredKeys.getFirst()).computeId();
  }

  boolean exists() {
    return !configuredKeys.isEmpty() || dataDirectory != null;
  }

  boolean isGenerated() {
    return configuredKeys.isEmpty() && dataDirectory != null;
  }

  /** Returns an empty list if the key file is missing or damaged. */
  List<EncryptionKey> readKeys() {
    List<Secret> keys = isGenerated() ? readKeyFile().orElse(List.of()) : configuredKeys;
    return keys.stream().map(EncryptionKey::parse).toList();
  }

  void generateKeyFileIfAbsent() {
    if (isGenerated() && !Files.exists(getKeyFile())) {
      writeKeyFile(List.of(EncryptionKey.parse(EncryptionKey.generateKey())));
    }
  }

  /** Replaces the key file atomically. It is durable before any value depends on it. */
  void writeKeyFile(List<EncryptionKey> keys) {
    String text = MasterKeyList.format(keys.stream().map(EncryptionKey::toSecret).toList()) + "\n";
    try {
      SecretFiles.replaceOwnerOnlyFile(getKeyFile(), output -> output.write(text.getBytes(UTF_8)));
    } catch (IOException exception) {
      throw new LedgerException(
          "Cannot write a master key to the data directory: " + exception, exception);
    }
  }

  Path getKeyFile() {
    return requireNonNull(dataDirectory).resolve(BackupRestorer.MASTER_KEY_FILE);
  }

  private Optional<List<Secret>> readKeyFile() {
    try {
      return MasterKeyList.parse(Files.readString(getKeyFile()));
    } catch (IOException _) {
      return Optional.empty();
    }
  }
}
