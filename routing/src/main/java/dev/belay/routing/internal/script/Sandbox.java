package dev.belay.routing.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.script.ScriptException;
import dev.belay.internal.text.DurationFormat;
import dev.belay.routing.internal.script.HostFunctions.GuestExit;
import io.roastedroot.quickjs4j.core.Engine_ModuleExports;
import io.roastedroot.quickjs4j.core.JavyPluginModule;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import run.endive.runtime.GlobalInstance;
import run.endive.runtime.Instance;
import run.endive.runtime.Memory;
import run.endive.runtime.WasmInterruptedException;
import run.endive.wasm.WasmEngineException;
import run.endive.wasm.WasmModule;
import tools.jackson.databind.JsonNode;

/**
 * One WebAssembly instance of QuickJS, for use by one thread. {@code runtime.js} is its guest side.
 *
 * <p>The instance's only state is its memory and its stack pointer. Both are reset before every
 * call, so it can run any script next, even after a trap or an interrupt. The exports are called
 * directly, because quickjs4j's {@code Engine} has no such reset and accepts only strict code.
 */
final class Sandbox {
  /** The stack occupies the lowest addresses and grows down, so an overflow traps. */
  private static final int STACK_TOP = ScriptLimits.MAX_STACK_BYTES;

  /** A trap with less free stack than this is a stack overflow. */
  private static final int MIN_FREE_STACK_BYTES = 64 * ScriptLimits.KILOBYTE;

  /** QuickJS counts references, so only cycles wait for a collection. Most runs need none. */
  private static final int GC_THRESHOLD_BYTES = 4 * ScriptLimits.MEGABYTE;

  /** Bounds the method, URL and headers before they are copied out and checked. */
  private static final int MAX_DETAILS_BYTES = 512 * ScriptLimits.KILOBYTE;

  private static final Snapshot SNAPSHOT = new Sandbox().createSnapshot();

  private final SandboxMemory memory;
  private final HostFunctions host;
  private final Engine_ModuleExports exports;
  private final GlobalInstance stackPointer;

  /**
   * The state after evaluating {@code runtime.js}.
   *
   * @param bytes the memory from {@code STACK_TOP} on
   * @param entryModule the address of the module that calls {@code belayEntry}
   */
  private record Snapshot(byte[] bytes, int pageCount, int entryModule) {}

  Sandbox() {
    WasmModule module = JavyPluginModule.load();
    memory =
        new SandboxMemory(
            module.memorySection().orElseThrow().getMemory(0).limits().initialPages());
    host = new HostFunctions(memory);
    Instance instance =
        Instance.builder(module)
            .withMachineFactory(JavyPluginModule::create)
            .withMemoryFactory(_ -> memory)
            .withImportValues(host.createImports(module))
            .build();
    exports = new Engine_ModuleExports(instance);
    stackPointer = instance.global(0);
    if (stackPointer.getValue() != STACK_TOP) {
      throw new IllegalStateException("The QuickJS module has an unexpected memory layout");
    }
  }

  /** Parses {@code code} without running any of it, and returns the resulting memory. */
  MemoryPatch parseScript(String code, Duration budget) throws ScriptException {
    restoreSnapshot();
    callEntry(
        code, GuestJson.MAPPER.writeValueAsBytes(code), ScriptLimits.MAX_PARSE_CPU_TIME, budget);
    if (Memory.bytes(memory.pages()) > ScriptLimits.MAX_PARSE_MEMORY_BYTES) {
      throw createLimitException(
          "parser's memory limit of "
              + ScriptLimits.formatSize(ScriptLimits.MAX_PARSE_MEMORY_BYTES));
    }
    return new MemoryPatch(memory, SNAPSHOT.bytes(), STACK_TOP);
  }

  /** Runs the top-level code and then, if {@code input} has a webhook, the handler. */
  GuestResult runScript(String code, MemoryPatch parsedScript, GuestInput input, Duration budget)
      throws ScriptException {
    restoreSnapshot();
    parsedScript.applyTo(memory);
    GuestResult result = callEntry(code, input.message(), input.cpuTimeLimit(), budget);
    if (result == null) {
      throw new ScriptException(
          "the script waits for a promise that never settles", host.getLogLines());
    }
    return result;
  }

  private void restoreSnapshot() {
    // Free memory is erased too, so that not even a bug in QuickJS can reveal an earlier payload.
    memory.zero();
    memory.setPageCount(SNAPSHOT.pageCount());
    memory.write(STACK_TOP, SNAPSHOT.bytes());
    stackPointer.setValue(STACK_TOP);
  }

  /**
   * Returns null if the guest returns without calling {@code exit}.
   *
   * @throws FairScheduler.BudgetExceededException if {@code budget} ends before {@code
   *     cpuTimeLimit}
   */
  private @Nullable GuestResult callEntry(
      String code, byte[] message, Duration cpuTimeLimit, Duration budget) throws ScriptException {
    boolean isBudgetLower = budget.compareTo(cpuTimeLimit) < 0;
    host.resetStreams(message);
    try (var _ = new CpuTimer(isBudgetLower ? budget : cpuTimeLimit)) {
      evaluateModule(SNAPSHOT.entryModule());
      return null;
    } catch (GuestExit exit) {
      return readResult(code, exit);
    } catch (WasmInterruptedException exception) {
      if (isBudgetLower) {
        throw new FairScheduler.BudgetExceededException();
      }
      throw createLimitException("CPU time limit of " + DurationFormat.format(cpuTimeLimit));
    } catch (SandboxMemory.LimitExceededException exception) {
      throw createLimitException(
          "memory limit of " + ScriptLimits.formatSize(ScriptLimits.MAX_MEMORY_BYTES));
    } catch (WasmEngineException | IndexOutOfBoundsException exception) {
      if (exception.getCause() instanceof StackOverflowError
          || (int) stackPointer.getValue() < MIN_FREE_STACK_BYTES) {
        throw createLimitException(
            "recursion limit of " + ScriptLimits.formatSize(STACK_TOP) + " of stack");
      }
      throw new ScriptException("the script crashed the JavaScript engine", host.getLogLines());
    } finally {
      host.releaseInput();
    }
  }

  private GuestResult readResult(String code, GuestExit exit) throws ScriptException {
    List<String> logLines = host.getLogLines();
    if (exit.getLength(1) > MAX_DETAILS_BYTES) {
      throw OutputDecoder.createOversizedFieldsException(logLines);
    }
    if (exit.getLength(2) > ScriptLimits.MAX_PAYLOAD_BYTES) {
      throw ScriptLimits.createPayloadSizeException("the returned payload", logLines);
    }
    String status = exit.readArgument(memory, 0);
    JsonNode details = GuestJson.parseDetails(exit.readArgument(memory, 1), logLines);
    if (!status.equals("result")) {
      throw new ScriptException(
          ErrorFormatter.formatError(code, status, details), logLines, /* hasScriptText= */ true);
    }
    String payloadJson = exit.getLength(2) == 0 ? null : exit.readArgument(memory, 2);
    return new GuestResult(details, payloadJson, logLines);
  }

  private ScriptException createLimitException(String limit) {
    return new ScriptException("the script exceeded the " + limit, host.getLogLines());
  }

  private Snapshot createSnapshot() {
    exports.initializeRuntime(GC_THRESHOLD_BYTES);
    try (InputStream runtime = Sandbox.class.getResourceAsStream("runtime.js")) {
      evaluateModule(compileModule(Objects.requireNonNull(runtime).readAllBytes()));
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
    int entryModule = compileModule("belayEntry()".getBytes(UTF_8));
    byte[] bytes = memory.readBytes(STACK_TOP, Memory.bytes(memory.pages()) - STACK_TOP);
    return new Snapshot(bytes, memory.pages(), entryModule);
  }

  /** Returns the address of two integers: the address and the length of the bytecode. */
  private int compileModule(byte[] source) {
    int address = exports.cabiRealloc(0, 0, 1, source.length);
    memory.write(address, source);
    return exports.compileSrc(address, source.length);
  }

  private void evaluateModule(int module) {
    exports.eval(memory.readInt(module), memory.readInt(module + Integer.BYTES), 0, 0);
  }
}
