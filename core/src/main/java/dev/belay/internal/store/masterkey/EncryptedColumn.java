package dev.belay.internal.store.masterkey;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.QueueId;
import java.util.List;

/**
 * The {@code sealed} column of each table that the master key encrypts. A rotation re-encrypts them
 * in this order, so a new constant goes last.
 */
public enum EncryptedColumn implements ExternallyNamed {
  ENDPOINT_CREDENTIALS("endpoints", 100, "tenant text", "id text"),

  /** A definition may have 256 KB of settings, so its batches are smaller. */
  DEFINITION_SETTINGS("definitions", 16, "kind text", "name text"),

  /** Also holds values that are encrypted with a key derived from a client's token. */
  IDEMPOTENT_RESPONSE("kept_answers", 100, "hash uuid"),
  TRANSFORMATION("transformations", 16, "tenant text", "id text");

  /** Identifies one encrypted value by the primary key of its row. */
  public record Cell(EncryptedColumn column, List<String> primaryKey) {
    /** Returns the associated data of the ciphertext, which is part of the storage format. */
    public String formatAssociatedData() {
      return switch (column) {
        case ENDPOINT_CREDENTIALS ->
            QueueId.ofEndpoint(primaryKey.getFirst(), primaryKey.getLast()).name();
        case DEFINITION_SETTINGS -> "definition " + String.join(" ", primaryKey);
        case IDEMPOTENT_RESPONSE -> primaryKey.getFirst();
        case TRANSFORMATION -> "transformation " + String.join(" ", primaryKey);
      };
    }
  }

  private final String tableName;
  private final int batchSize;

  @SuppressWarnings("ImmutableEnumChecker") // List.of returns an immutable list.
  private final List<String> keyDeclarations;

  EncryptedColumn(String tableName, int batchSize, String... keyDeclarations) {
    this.tableName = tableName;
    this.batchSize = batchSize;
    this.keyDeclarations = List.of(keyDeclarations);
  }

  public Cell toCell(String... primaryKey) {
    return new Cell(this, List.of(primaryKey));
  }

  /** Returns the name of the table. */
  @Override
  public String getExternalName() {
    return tableName;
  }

  /** Returns whether an intact value always has a master key that decrypts it. */
  public boolean usesOnlyMasterKeys() {
    return this != IDEMPOTENT_RESPONSE;
  }

  int getBatchSize() {
    return batchSize;
  }

  /** Returns the name and the type of each column of the primary key. */
  List<String> getKeyDeclarations() {
    return keyDeclarations;
  }
}
