package dev.belay.routing.internal.script;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptException;
import dev.belay.internal.text.CountFormat;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A script. It holds only its code: the sandboxes and the cache of parsed scripts are shared by the
 * whole process, so that their memory has one bound. The operator's scripts and the tenants' run on
 * separate threads.
 */
final class CompiledScript implements Script {
  private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();
  private static final int CORE_COUNT = Runtime.getRuntime().availableProcessors();

  /**
   * Each scheduler's sandboxes take at most an eighth of the heap, unless that is fewer than two.
   */
  private static final int THREAD_COUNT =
      Math.clamp(MAX_HEAP_BYTES / 8 / ScriptLimits.MAX_MEMORY_BYTES, 2, CORE_COUNT + 1);

  private static final FairScheduler SCHEDULER =
      new FairScheduler(
          "belay-script-", THREAD_COUNT, FairScheduler.Limits.NONE, CompiledScript::getCpuNanos);

  /**
   * A waiting run has a weight of one, and of one more for each multiple of this payload length.
   */
  private static final int PAYLOAD_LENGTH_PER_WEIGHT = 32 << 10;

  private static final FairScheduler TENANT_SCHEDULER =
      new FairScheduler(
          "belay-tenant-script-",
          THREAD_COUNT,
          new FairScheduler.Limits(Math.max(1, CORE_COUNT / 2), Duration.ofMillis(25), 64),
          CompiledScript::getCpuNanos);

  /** A queue lives as long as one of its tenant's scripts. */
  private static final Cache<String, FairScheduler.TaskQueue> QUEUES_BY_TENANT =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  /** One queue for all checks, so that submitting new code gains no further threads. */
  private static final FairScheduler.TaskQueue CHECK_QUEUE = SCHEDULER.createQueue();

  /** A sandbox becomes garbage when its idle thread ends. */
  private static final ThreadLocal<Sandbox> SANDBOX = ThreadLocal.withInitial(Sandbox::new);

  private static final Cache<String, CompiledScript> SCRIPTS_BY_CODE =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  /** The memory after parsing each script. An evicted script is parsed again by its next run. */
  private static final Cache<CompiledScript, MemoryPatch> PARSED_SCRIPTS =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakKeys()
          .maximumWeight(MAX_HEAP_BYTES / 32)
          .weigher((CompiledScript _, MemoryPatch patch) -> patch.getSizeBytes())
          .build();

  private final String code;
  private final FairScheduler.TaskQueue queue;
  private final FairScheduler.TaskQueue checkQueue;
  private volatile boolean isProven;
  private @Nullable CompletableFuture<?> checkResult;

  private CompiledScript(
      String code, FairScheduler.TaskQueue queue, FairScheduler.TaskQueue checkQueue) {
    this.code = code;
    this.queue = queue;
    this.checkQueue = checkQueue;
  }

  static Script compile(String code) throws ScriptException {
    CompiledScript script =
        SCRIPTS_BY_CODE.get(
            normalizeCode(code),
            normalizedCode ->
                new CompiledScript(normalizedCode, SCHEDULER.createQueue(), CHECK_QUEUE));
    try {
      script.check().join();
      return script;
    } catch (CompletionException exception) {
      SCRIPTS_BY_CODE.asMap().remove(script.code, script);
      if (exception.getCause() instanceof ScriptException cause) {
        throw cause;
      }
      throw exception;
    }
  }

  /** No other tenant shares the result, not even for the same code. */
  static Script createForTenant(String tenantId, String code) {
    FairScheduler.TaskQueue queue =
        QUEUES_BY_TENANT.get(tenantId, _ -> TENANT_SCHEDULER.createQueue());
    return new CompiledScript(normalizeCode(code), queue, queue);
  }

  /** Creates the thread's sandbox first, so that no script is charged for that. */
  private static long getCpuNanos() {
    var _ = SANDBOX.get();
    return CpuTimer.getCpuNanos(Thread.currentThread());
  }

  /** Makes every line end in a line feed, and turns a shebang line into a comment. */
  private static String normalizeCode(String code) {
    return code.replaceFirst("^\uFEFF?#!", "//").replaceAll("\r\n?", "\n");
  }

  @Override
  public CompletableFuture<Output> run(Input input) {
    return queue.submit(
        budget -> runHandler(input, budget),
        () -> isProven,
        1 + input.payloadJson().length() / PAYLOAD_LENGTH_PER_WEIGHT);
  }

  @Override
  public synchronized CompletableFuture<?> check() {
    if (checkResult == null) {
      checkResult = checkQueue.submit(this::checkHandler, () -> false, 1);
    }
    return checkResult;
  }

  private boolean checkHandler(Duration budget) throws ScriptException {
    if (code.length() > ScriptLimits.MAX_CODE_LENGTH) {
      throw new ScriptException(
          "the script exceeds the code size limit of "
              + CountFormat.format(ScriptLimits.MAX_CODE_LENGTH, "character", "characters"),
          List.of());
    }
    SANDBOX
        .get()
        .runScript(code, getParsedScript(budget), GuestInput.createWithoutWebhook(), budget);
    return true;
  }

  private Output runHandler(Input input, Duration budget) throws ScriptException {
    GuestInput guestInput = GuestInput.create(input);
    GuestResult result = SANDBOX.get().runScript(code, getParsedScript(budget), guestInput, budget);
    isProven = true;
    return OutputDecoder.decode(input, guestInput.payloadJson(), result);
  }

  private MemoryPatch getParsedScript(Duration budget) throws ScriptException {
    MemoryPatch patch = PARSED_SCRIPTS.getIfPresent(this);
    if (patch == null) {
      patch = SANDBOX.get().parseScript(code, budget);
      PARSED_SCRIPTS.put(this, patch);
    }
    return patch;
  }
}
