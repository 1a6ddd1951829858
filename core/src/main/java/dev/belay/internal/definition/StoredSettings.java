package dev.belay.internal.definition;

import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.masterkey.MasterKeyRing;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.masterkey.EncryptedColumn;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The content of a managed definition's ciphertext. The component names are its JSON fields.
 *
 * @param secretPaths stored so that a node that cannot parse the settings can still redact them
 */
record StoredSettings(Map<String, Object> settings, Set<String> secretPaths) {
  DeferredCiphertext encrypt(MasterKeyRing masterKeys, DefinitionKey key) {
    return masterKeys.deferEncryption(toCell(key), JsonMapper.shared().writeValueAsBytes(this));
  }

  /** Names the top-level settings that differ from {@code oldSettings}, without their values. */
  String describeChanges(StoredSettings oldSettings) {
    return Stream.concat(settings.keySet().stream(), oldSettings.settings.keySet().stream())
        .filter(name -> !Objects.equals(settings.get(name), oldSettings.settings.get(name)))
        .distinct()
        .sorted()
        .collect(Collectors.joining(", ", "settings: ", ""));
  }

  int computeCiphertextBytes() {
    return JsonMapper.shared().writeValueAsBytes(this).length + EncryptionKey.OVERHEAD_BYTES;
  }

  /** Returns empty if {@code ciphertext} is damaged, or belongs to another definition. */
  static Optional<StoredSettings> decrypt(
      MasterKeyRing masterKeys, DefinitionKey key, byte[] ciphertext) {
    return masterKeys
        .decrypt(toCell(key), ciphertext)
        .map(json -> JsonMapper.shared().readValue(json, StoredSettings.class));
  }

  private static EncryptedColumn.Cell toCell(DefinitionKey key) {
    return EncryptedColumn.DEFINITION_SETTINGS.toCell(key.kind().getExternalName(), key.name());
  }

  @Override
  public String toString() {
    return "StoredSettings" + settings.keySet();
  }
}
