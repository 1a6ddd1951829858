package dev.belay.internal.masterkey;

import dev.belay.internal.access.Actor;
import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.store.masterkey.EncryptedColumn;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository.Replacement;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository.State;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository.StoredValue;
import dev.belay.internal.text.LogSanitizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Advances a rotation by one commit. It decrypts and encrypts on the caller's thread, so the writer
 * only stores the results.
 *
 * <p>One pass is enough: a value that changes after the rotation has started is encrypted with
 * {@code newKey} by the transaction that changes it.
 */
record ReencryptionStep(
    MasterKeyRotationRepository repository, MasterKeyRing ring, EncryptionKey newKey, State state) {
  private static final Logger LOG = LoggerFactory.getLogger(ReencryptionStep.class);
  private static final Actor SYSTEM_ACTOR = new Actor("system", null, null, false, false);

  /** Returns false if another node has advanced the rotation instead. Blocks. */
  boolean tryRun() {
    List<StoredValue> batch = repository.listNextBatch(state);
    if (!batch.isEmpty()) {
      return tryReencryptBatch(batch);
    }
    List<EncryptedColumn> columns = List.of(EncryptedColumn.values());
    int nextIndex = columns.indexOf(state.column()) + 1;
    return nextIndex < columns.size()
        ? repository.tryStartColumn(state, columns.get(nextIndex))
        : SYSTEM_ACTOR.call(() -> repository.tryFinish(state));
  }

  private boolean tryReencryptBatch(List<StoredValue> batch) {
    var replacements = new ArrayList<Replacement>();
    int unreadableCount = 0;
    for (StoredValue value : batch) {
      String associatedData = value.cell().formatAssociatedData();
      if (newKey.decrypt(associatedData, value.ciphertext()).isPresent()) {
        continue;
      }
      Optional<byte[]> plaintext = ring.decrypt(value.cell(), value.ciphertext());
      if (plaintext.isPresent()) {
        replacements.add(new Replacement(value, newKey.encrypt(associatedData, plaintext.get())));
      } else if (state.column().usesOnlyMasterKeys()) {
        unreadableCount++;
        LOG.error(
            "No master key decrypts a stored value, so the rotation skips it: table={} primary_key={}",
            state.column().getExternalName(),
            LogSanitizer.sanitize(value.cell().primaryKey().toString()));
      }
    }
    return repository.tryCommitBatch(state, batch, replacements, unreadableCount);
  }
}
