package dev.belay.internal.masterkey;

import dev.belay.config.ConfigException;
import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.BackgroundTaskScheduler;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository.KeyChange;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository.State;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.OperationException;
import dev.belay.model.operations.MasterKeyRotation;
import java.util.List;
import java.util.Optional;

/**
 * Rotates the master key. A rotation makes the first key the active one in a single commit, and a
 * background task then re-encrypts the stored values. That task runs on every node that has more
 * than one key, so a rotation survives the node that started it. Thread-safe.
 */
public final class MasterKeyRotator implements LifecycleComponent {
  private static final long POLL_INTERVAL_MILLIS = 1_000;

  /** Leaves the writer to other work between two batches. */
  private static final long BATCH_INTERVAL_MILLIS = 10;

  private final StoreContext store;
  private final MasterKeyProvider provider;
  private final Cluster cluster;
  private final BackgroundTaskScheduler taskScheduler;
  private boolean started;
  private boolean isTaskScheduled;

  public MasterKeyRotator(
      StoreContext store,
      MasterKeyProvider provider,
      Cluster cluster,
      BackgroundTaskScheduler taskScheduler) {
    this.store = store;
    this.provider = provider;
    this.cluster = cluster;
    this.taskScheduler = taskScheduler;
  }

  @Override
  public synchronized void start() {
    started = true;
    scheduleTaskIfNeeded();
  }

  /**
   * Changes the {@code master-key} setting together with {@code otherChanges}. Blocks.
   *
   * @throws ConfigException if {@code configuredKeys} lack a key that the database needs, or if
   *     {@code otherChanges} throws it. Nothing changes then.
   */
  public void reconfigure(List<Secret> configuredKeys, Runnable otherChanges) {
    if (configuredKeys.equals(provider.getSource().configuredKeys())) {
      otherChanges.run();
      return;
    }
    synchronized (this) {
      provider.reconfigure(configuredKeys, otherChanges);
      cluster.announceMasterKey(provider.getSource().computeFirstKeyId());
      scheduleTaskIfNeeded();
    }
  }

  /** Returns the running or else the latest rotation. Blocks. */
  public Optional<MasterKeyRotation> findRotation() {
    return createRepository().findState().map(State::rotation);
  }

  /**
   * Starts a rotation to the first configured key, or to a generated one if none is configured. If
   * that rotation is already running, returns it. Blocks for one commit.
   *
   * @throws OperationException if this node has no new key or lacks an old one, or if another node
   *     does not have the same new key
   */
  public synchronized MasterKeyRotation startRotation() {
    provider.refreshKeys();
    MasterKeyRing ring = provider.findKeys().orElseThrow(this::createUnavailableException);
    Optional<MasterKeyRotation> runningRotation =
        findRotation().filter(rotation -> rotation.finishedAt() == null);
    if (provider.getSource().isGenerated()) {
      if (runningRotation.isEmpty()) {
        provider.generateNextKey();
        activateFirstKey(ring.getKeys());
      }
    } else if (ring.getKeys().size() == 1) {
      throw OperationException.conflict(
          "master-key has only one key, which already encrypts all stored secrets. To change it, generate a key with \"openssl rand -base64 32\", and set master-key to [NEW, OLD] on every node.");
    } else if (runningRotation.isEmpty()
        || !runningRotation.get().keyId().equals(ring.getKeys().getFirst().computeId())) {
      activateFirstKey(ring.getKeys());
    }
    scheduleTaskIfNeeded();
    return findRotation().orElseThrow();
  }

  private void activateFirstKey(List<EncryptionKey> keys) {
    EncryptionKey newKey = keys.getFirst();
    MasterKeyRotationRepository repository = createRepository();
    long nodeCount = repository.countNodesWithOtherKey(newKey.computeId());
    if (nodeCount > 0) {
      throw OperationException.conflict(
          "The first key of master-key differs on %s, so nothing was changed. Set the same [NEW, OLD] on every node, and try again. A node that was killed counts as running for 10 seconds."
              .formatted(CountFormat.format(nodeCount, "running node", "running nodes")));
    }
    List<byte[]> proofs = provider.listProofs();
    EncryptionKey previousKey =
        MasterKeyRing.findKeyOfProof(keys, proofs.getFirst())
            .orElseThrow(this::createUnavailableException);
    repository.tryStart(
        new KeyChange(
            newKey.computeId(),
            MasterKeyRing.createProof(newKey),
            previousKey.computeId(),
            proofs.getFirst(),
            proofs.stream()
                .filter(proof -> MasterKeyRing.findKeyOfProof(List.of(newKey), proof).isEmpty())
                .toList()));
  }

  private void scheduleTaskIfNeeded() {
    if (started && !isTaskScheduled && hasSeveralKeys()) {
      isTaskScheduled = true;
      taskScheduler.schedule(BackgroundTask.onEveryNode("master-key-rotation", 0, this::runStep));
    }
  }

  /** Also true while a key file is unusable, since the restored file may have several keys. */
  private boolean hasSeveralKeys() {
    MasterKeySource source = provider.getSource();
    return source.isGenerated()
        ? provider
            .getVerifiedRing()
            .map(ring -> ring.getKeys().size() > 1)
            .orElseGet(() -> provider.getError().isPresent())
        : source.configuredKeys().size() > 1;
  }

  private synchronized long runStep() {
    if (!hasSeveralKeys()) {
      isTaskScheduled = false;
      return BackgroundTask.DONE;
    }
    MasterKeyRotationRepository repository = createRepository();
    Optional<State> runningState =
        repository.findState().filter(state -> state.rotation().finishedAt() == null);
    // The keys are verified after the state is read, so they include those of that rotation.
    runningState.ifPresent(_ -> provider.verifyKeys());
    Optional<MasterKeyRing> ring = provider.getVerifiedRing();
    if (ring.isEmpty()) {
      return POLL_INTERVAL_MILLIS;
    }
    if (runningState.isEmpty()) {
      provider.removeUnneededGeneratedKeys();
      return POLL_INTERVAL_MILLIS;
    }
    State state = runningState.get();
    boolean hasAdvanced =
        ring.get().getKeys().stream()
            .filter(key -> key.computeId().equals(state.rotation().keyId()))
            .findFirst()
            .map(key -> new ReencryptionStep(repository, ring.get(), key, state).tryRun())
            .orElse(false);
    return hasAdvanced ? BATCH_INTERVAL_MILLIS : POLL_INTERVAL_MILLIS;
  }

  /** Unlike the provider's exception, this one gives the cause, since only an admin sees it. */
  private OperationException createUnavailableException() {
    return provider
        .getError()
        .map(OperationException::conflict)
        .orElseGet(provider::createUnavailableException);
  }

  private MasterKeyRotationRepository createRepository() {
    return new MasterKeyRotationRepository(store);
  }
}
