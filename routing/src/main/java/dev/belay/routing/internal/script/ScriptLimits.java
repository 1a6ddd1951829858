package dev.belay.routing.internal.script;

import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptException;
import java.time.Duration;
import java.util.List;

/** The limits of one script and one run. */
final class ScriptLimits {
  static final int KILOBYTE = 1 << 10;
  static final int MEGABYTE = 1 << 20;

  static final int MAX_CODE_LENGTH = Script.MAX_CODE_LENGTH;

  /** Applies to the UTF-8 JSON text of the input and of the output. */
  static final int MAX_PAYLOAD_BYTES = Script.MAX_PAYLOAD_BYTES;

  static final int MAX_PAYLOAD_DEPTH = 1000;

  /** Includes the stack and the engine's own data. */
  static final int MAX_MEMORY_BYTES = 16 * MEGABYTE;

  /** Bounds the copy of a parsed script on the heap. */
  static final int MAX_PARSE_MEMORY_BYTES = 6 * MEGABYTE;

  /** Fixed by the WebAssembly module. It allows over 1,000 nested calls. */
  static final int MAX_STACK_BYTES = MEGABYTE;

  static final Duration BASE_CPU_TIME = Duration.ofSeconds(1);

  /** Allows for the longest script on a JVM that has not yet compiled the parser. */
  static final Duration MAX_PARSE_CPU_TIME = Duration.ofSeconds(5);

  /**
   * Each multiple of this payload size adds {@code BASE_CPU_TIME} to a run's limit, which covers
   * parsing and serializing it on a JVM that has just started.
   */
  static final int PAYLOAD_BYTES_PER_EXTRA_CPU_TIME = 64 * KILOBYTE;

  static final Duration MAX_CPU_TIME = Duration.ofSeconds(8);

  static final int MAX_CONSOLE_LINES = 100;
  static final int MAX_CONSOLE_BYTES = 16 * KILOBYTE;

  /** Counts the headers that a script adds or changes, as {@code MAX_HEADER_BYTES} does. */
  static final int MAX_HEADER_COUNT = 100;

  static final int MAX_HEADER_BYTES = 32 * KILOBYTE;
  static final int MAX_URL_LENGTH = 8192;

  private ScriptLimits() {}

  static Duration computeCpuTimeLimit(int payloadBytes) {
    Duration limit =
        BASE_CPU_TIME.multipliedBy(1 + payloadBytes / PAYLOAD_BYTES_PER_EXTRA_CPU_TIME);
    return limit.compareTo(MAX_CPU_TIME) < 0 ? limit : MAX_CPU_TIME;
  }

  /** Formats a multiple of {@code KILOBYTE}. */
  static String formatSize(int bytes) {
    return bytes % MEGABYTE == 0 ? bytes / MEGABYTE + "MB" : bytes / KILOBYTE + "KB";
  }

  /** Describes a payload of over {@code MAX_PAYLOAD_BYTES}. */
  static ScriptException createPayloadSizeException(String subject, List<String> logLines) {
    return new ScriptException(
        subject + " exceeds the payload size limit of " + formatSize(MAX_PAYLOAD_BYTES), logLines);
  }

  /** Describes a payload that is nested deeper than {@code MAX_PAYLOAD_DEPTH}. */
  static ScriptException createPayloadDepthException(String subject, List<String> logLines) {
    return new ScriptException(
        subject + " exceeds the nesting depth limit of " + MAX_PAYLOAD_DEPTH, logLines);
  }
}
