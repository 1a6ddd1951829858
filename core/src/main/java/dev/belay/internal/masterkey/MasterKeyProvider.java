package dev.belay.internal.masterkey;

import dev.belay.config.ConfigException;
import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.store.masterkey.MasterKeyProofRepository;
import dev.belay.model.OperationException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads or generates the master keys, and verifies that they include every key that the database
 * needs. No key is generated until something has to be encrypted.
 */
public final class MasterKeyProvider {
  private static final Logger LOG = LoggerFactory.getLogger(MasterKeyProvider.class);

  private final MasterKeyProofRepository proofRepository;
  private volatile MasterKeySource source;

  /** Null until the keys are first verified. */
  private volatile @Nullable MasterKeyRing ring;

  private volatile @Nullable String error;

  public MasterKeyProvider(MasterKeyProofRepository proofRepository, MasterKeySource source) {
    this.proofRepository = proofRepository;
    this.source = source;
  }

  /**
   * Returns whether a key is configured or a key file can be used. False for an application that
   * uses the library on PostgreSQL with no {@code master-key}, which can publish but not deliver.
   */
  public boolean hasKeySource() {
    return source.exists();
  }

  /** Returns why the keys were unusable when they were last checked. Does not block. */
  public Optional<String> getError() {
    return Optional.ofNullable(error);
  }

  /**
   * Checks the keys against the database, if the database has encrypted secrets, and updates {@link
   * #getError}. Blocks.
   */
  public synchronized void verifyKeys() {
    if (hasKeySource()) {
      List<byte[]> proofs = proofRepository.listProofs();
      if (!proofs.isEmpty()) {
        readAndVerifyKeys(proofs);
      }
    }
  }

  /**
   * Like {@link #verifyKeys}, but only if the result can have changed: a key file may have been
   * restored, or another node may have started or finished a rotation.
   */
  public void refreshKeys() {
    if (error != null || (ring != null && proofRepository.isDatabaseShared())) {
      verifyKeys();
    }
  }

  /**
   * Returns the verified keys. It may block on a commit, so the database writer must not call it.
   *
   * @throws OperationException if a key is missing or wrong
   */
  public MasterKeyRing requireKeys() {
    return findKeys().orElseThrow(this::createUnavailableException);
  }

  /** Like {@link #requireKeys}, but returns empty if a key is missing or wrong. */
  public Optional<MasterKeyRing> findKeys() {
    if (getVerifiedRing().isEmpty() && hasKeySource()) {
      loadOrGenerateKeys();
    }
    return getVerifiedRing();
  }

  /** Creates the exception for a missing or wrong key. */
  public OperationException createUnavailableException() {
    return hasKeySource()
        ? MasterKeyRing.createWrongKeyException()
        : new OperationException(
            OperationException.Kind.MASTER_KEY_UNAVAILABLE,
            "Stored secrets are encrypted with master-key, so set it. Generate one with: openssl rand -base64 32");
  }

  MasterKeySource getSource() {
    return source;
  }

  Optional<MasterKeyRing> getVerifiedRing() {
    return error == null ? Optional.ofNullable(ring) : Optional.empty();
  }

  /** Returns the proofs of the keys that the database needs, the active key's first. */
  List<byte[]> listProofs() {
    return proofRepository.listProofs();
  }

  /**
   * Changes the {@code master-key} setting, if {@code otherChanges} does not throw.
   *
   * @throws ConfigException if the current keys are usable and {@code configuredKeys} are not
   */
  synchronized void reconfigure(List<Secret> configuredKeys, Runnable otherChanges) {
    var newSource = new MasterKeySource(configuredKeys, source.dataDirectory());
    List<byte[]> proofs = proofRepository.listProofs();
    if (error == null && !proofs.isEmpty()) {
      findError(newSource, newSource.readKeys(), proofs)
          .ifPresent(message -> {
            throw new ConfigException(List.of(message));
          });
    }
    otherChanges.run();
    source = newSource;
    if (!proofs.isEmpty()) {
      readAndVerifyKeys(proofs);
    }
  }

  /** Adds a new first key to the key file, and removes the keys that the database does not need. */
  synchronized void generateNextKey() {
    MasterKeyRing currentRing = requireKeys();
    Stream<EncryptionKey> neededKeys =
        listProofs().stream()
            .map(proof -> MasterKeyRing.findKeyOfProof(currentRing.getKeys(), proof).orElseThrow());
    writeKeyFile(
        currentRing,
        Stream.concat(Stream.of(EncryptionKey.parse(EncryptionKey.generateKey())), neededKeys)
            .toList());
  }

  /** Removes the other keys from the key file, if the database needs only one. */
  synchronized void removeUnneededGeneratedKeys() {
    List<byte[]> proofs = listProofs();
    if (source.isGenerated() && proofs.size() == 1) {
      MasterKeyRing currentRing = requireKeys();
      MasterKeyRing.findKeyOfProof(currentRing.getKeys(), proofs.getFirst())
          .ifPresent(key -> writeKeyFile(currentRing, List.of(key)));
    }
  }

  private void writeKeyFile(MasterKeyRing currentRing, List<EncryptionKey> keys) {
    source.writeKeyFile(keys);
    currentRing.setKeys(keys);
  }

  /** Generates a key file only if the database has never been used with a key. */
  private synchronized void loadOrGenerateKeys() {
    List<byte[]> proofs = proofRepository.listProofs();
    if (proofs.isEmpty()) {
      source.generateKeyFileIfAbsent();
      List<EncryptionKey> keys = source.readKeys();
      // The oldest key is the one that every node has, even in the middle of a rolling change.
      if (!keys.isEmpty()) {
        proofs = proofRepository.insertProofIfAbsent(MasterKeyRing.createProof(keys.getLast()));
      }
    }
    readAndVerifyKeys(proofs);
  }

  private void readAndVerifyKeys(List<byte[]> proofs) {
    List<EncryptionKey> keys = source.readKeys();
    String newError = findError(source, keys, proofs).orElse(null);
    if (newError == null) {
      MasterKeyRing currentRing = ring != null ? ring : new MasterKeyRing(proofRepository);
      currentRing.setKeys(keys);
      ring = currentRing;
    } else if (!newError.equals(error)) {
      LOG.error("{} Deliveries to tenants are suspended until then.", newError);
    }
    error = newError;
  }

  private static Optional<String> findError(
      MasterKeySource source, List<EncryptionKey> keys, List<byte[]> proofs) {
    if (!source.exists()) {
      return Optional.of("master-key is not set, but this database has encrypted secrets. Set it.");
    }
    if (keys.isEmpty()) {
      return Optional.of(
          "master-key is not set, and %s is missing or damaged. Restore either one."
              .formatted(source.getKeyFile()));
    }
    if (proofs.stream().allMatch(proof -> MasterKeyRing.findKeyOfProof(keys, proof).isPresent())) {
      return Optional.empty();
    }
    String subject =
        source.isGenerated() ? "The master-key in " + source.getKeyFile() : "master-key";
    if (proofs.size() == 1) {
      return Optional.of(
          subject
              + " is not the key that this database's secrets were encrypted with. Restore that key. To change keys, set master-key to [NEW, OLD] and run \"belay rotate-master-key\".");
    }
    return Optional.of(
        "%s lacks the %s key of a rotation that has not finished. Set master-key to [NEW, OLD], with the keys that the rotation started with."
            .formatted(
                subject,
                MasterKeyRing.findKeyOfProof(keys, proofs.getFirst()).isPresent() ? "old" : "new"));
  }
}
