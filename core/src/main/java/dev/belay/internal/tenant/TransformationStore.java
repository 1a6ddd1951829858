package dev.belay.internal.tenant;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.content.CompiledTransform;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptCompiler;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.masterkey.EncryptedColumn;
import dev.belay.internal.store.tenant.TransformationRepository;
import dev.belay.internal.store.tenant.TransformationRepository.StoredTransformation;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Transformation;
import dev.belay.spi.Transform;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Encrypts and stores endpoints' transformations, and caches their scripts for delivery. The cache
 * has a limit, so an endpoint with waiting messages does not keep its script in memory.
 * Thread-safe.
 */
public final class TransformationStore {
  /** An estimate of what a cached script needs besides its text. */
  private static final int ENTRY_OVERHEAD_BYTES = 1024;

  /** The encrypted JSON. */
  private record Content(
      @JsonProperty("code") @Nullable String code,
      @JsonProperty("enabled") boolean enabled,
      @JsonProperty("variables") Map<String, String> variables) {}

  /** Also the cache's key. */
  private record Loader(TransformationStore owner, QueueId endpoint, long revision)
      implements EndpointTarget.TransformLoader {
    @Override
    public CompletableFuture<Optional<Transform>> loadTransform() {
      return owner.getCache().get(this, (_, _) -> owner.readTransform(endpoint));
    }
  }

  private final SendingContext context;
  private @Nullable AsyncCache<Loader, Optional<Transform>> cache;

  public TransformationStore(SendingContext context) {
    this.context = context;
  }

  /** Returns a transform that runs {@code code} in the tenant's share of processor time. */
  public static CompiledTransform createTransform(
      String tenantId, String code, Map<String, String> variables) {
    return new CompiledTransform(
        new CompiledTransform.Settings(List.of(), code, variables), createScript(tenantId, code));
  }

  public static Script createScript(String tenantId, String code) {
    return requireCompiler().createTenantScript(tenantId, code);
  }

  /** Blocks. */
  public Transformation loadTransformation(QueueId endpoint) {
    return toTransformation(endpoint, readRow(endpoint));
  }

  /** Blocks. {@code updater} runs on the calling thread, and again after a concurrent change. */
  public void updateTransformation(QueueId endpoint, UnaryOperator<Transformation> updater) {
    var editor = new EndpointEditor(context.store(), endpoint.getTenantId());
    OptimisticUpdate.retryOnConflict(
        "transformation",
        () -> {
          Optional<StoredTransformation> current = readRow(endpoint);
          Transformation updated = updater.apply(toTransformation(endpoint, current));
          DeferredCiphertext ciphertext =
              context
                  .masterKeyProvider()
                  .requireKeys()
                  .deferEncryption(
                      toCell(endpoint),
                      JsonMapper.shared()
                          .writeValueAsBytes(
                              new Content(updated.code(), updated.enabled(), updated.variables())));
          boolean isSaved =
              editor.runUpdate(
                  endpoint.getEndpointId(),
                  AuditAction.ENDPOINT_UPDATE_TRANSFORMATION,
                  sql -> {
                    boolean isUnchanged =
                        TransformationRepository.find(sql, endpoint)
                            .map(StoredTransformation::revision)
                            .equals(current.map(StoredTransformation::revision));
                    if (isUnchanged) {
                      context
                          .store()
                          .getTransformationRepository()
                          .save(
                              sql,
                              endpoint,
                              updated.enabled() && updated.code() != null,
                              ciphertext.encrypt(sql));
                    }
                    return isUnchanged;
                  });
          return Optional.of(updated).filter(_ -> isSaved);
        });
    context.notifyTenantChanged(endpoint.getTenantId());
  }

  /** Throws {@link IllegalStateException} if this process cannot run scripts. */
  EndpointTarget.TransformLoader createLoader(QueueId endpoint, long revision) {
    var _ = requireCompiler();
    return new Loader(this, endpoint, revision);
  }

  private static ScriptCompiler requireCompiler() {
    return ScriptCompiler.find()
        .orElseThrow(() ->
            new IllegalStateException("A transformation needs belay-routing on the class path."));
  }

  private synchronized AsyncCache<Loader, Optional<Transform>> getCache() {
    if (cache == null) {
      cache =
          Caffeine.newBuilder()
              .executor(Runnable::run)
              .maximumWeight(Runtime.getRuntime().maxMemory() / 32)
              .weigher((Loader _, Optional<Transform> transform) ->
                  ENTRY_OVERHEAD_BYTES
                      + transform.map(TransformationStore::estimateTextBytes).orElse(0))
              .buildAsync();
    }
    return cache;
  }

  private static int estimateTextBytes(Transform transform) {
    return 2
        * (requireNonNull(transform.getCode()).length() + transform.getEnv().toString().length());
  }

  private CompletableFuture<Optional<Transform>> readTransform(QueueId endpoint) {
    return context
        .store()
        .getTransformationRepository()
        .load(
            endpoint,
            row -> {
              Transformation transformation = toTransformation(endpoint, row);
              return Optional.ofNullable(transformation.code())
                  .filter(_ -> transformation.enabled())
                  .map(code ->
                      createTransform(endpoint.getTenantId(), code, transformation.variables()));
            });
  }

  private Optional<StoredTransformation> readRow(QueueId endpoint) {
    return Futures.await(context.store().getTransformationRepository().load(endpoint, row -> row));
  }

  private Transformation toTransformation(QueueId endpoint, Optional<StoredTransformation> row) {
    if (row.isEmpty()) {
      return Transformation.NONE;
    }
    byte[] json =
        context
            .masterKeyProvider()
            .requireKeys()
            .decrypt(toCell(endpoint), row.get().ciphertext())
            .orElseThrow(() ->
                new IllegalStateException(
                    "master-key cannot decrypt the transformation of " + endpoint + "."));
    Content content = JsonMapper.shared().readValue(json, Content.class);
    return new Transformation(
        content.code(), content.enabled(), content.variables(), row.get().updatedAt());
  }

  private static EncryptedColumn.Cell toCell(QueueId endpoint) {
    return EncryptedColumn.TRANSFORMATION.toCell(endpoint.getTenantId(), endpoint.getEndpointId());
  }
}
