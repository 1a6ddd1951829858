package dev.belay.internal.config.destination;

import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.config.yaml.FileReferences;
import dev.belay.internal.content.CompiledTransform;
import dev.belay.internal.content.FilterCompiler;
import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptCompiler;
import dev.belay.internal.script.ScriptException;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.spi.EventFilter;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and compiles a destination's {@code filter} and {@code transform}. */
public final class ContentRulesReader {
  private static final int MAX_POINTER_COUNT = 1000;
  private static final int MAX_POINTER_LENGTH = 1000;
  private static final Pattern INVALID_ESCAPE = Pattern.compile("~(?![01])");
  private static final Pattern PARTIAL_WILDCARD = Pattern.compile("\\*[^/]|[^/]\\*");

  /** Loaded on first use, because the compilers' libraries are slow to load. */
  private static final class FilterCompilerHolder {
    static final Optional<FilterCompiler> COMPILER =
        ServiceLoader.load(FilterCompiler.class, FilterCompiler.class.getClassLoader()).findFirst();
  }

  private ContentRulesReader() {}

  /** Returns the filter, or null if {@code node} is absent or has recorded an error. */
  public static @Nullable EventFilter readFilter(ConfigNode node) {
    if (!node.isPresent()) {
      return null;
    }
    return requireCompiler(FilterCompilerHolder.COMPILER, node)
        .flatMap(compiler -> node.parseWith(compiler::compile))
        .orElse(null);
  }

  /**
   * Returns the transform, or null if {@code node} is absent. It is usable only if no error was
   * recorded.
   */
  public static @Nullable CompiledTransform readTransform(ConfigNode node) {
    if (!node.isPresent()) {
      return null;
    }
    if (!node.isMap() || node.asMap().isEmpty()) {
      node.reportError(
          "must be a map with remove, file or code, such as {remove: [/email]} or {file: transform.js}.");
      return null;
    }
    node.allowKeys("remove", "file", "code", "env");
    ConfigNode fileNode = node.get("file");
    ConfigNode scriptNode = fileNode.isPresent() ? fileNode : node.get("code");
    if (fileNode.isPresent() && node.get("code").isPresent()) {
      node.reportError("has both file and code. Keep one.");
    } else if (node.get("env").isPresent() && !scriptNode.isPresent()) {
      node.get("env").reportError("is read only by a script. Set file or code, or remove it.");
    }
    Optional<String> code = fileNode.isPresent() ? readFile(fileNode) : scriptNode.asSourceCode();
    var env = new TreeMap<String, String>();
    node.get("env")
        .asMap()
        .forEach((name, value) -> value.asText().ifPresent(text -> env.put(name, text)));
    return new CompiledTransform(
        new CompiledTransform.Settings(
            readPointers(node.get("remove")), code.orElse(null), Collections.unmodifiableMap(env)),
        code.flatMap(text -> compileScript(text, scriptNode)).orElse(null));
  }

  private static Optional<String> readFile(ConfigNode node) {
    try {
      return node.asPath().map(FileReferences::readUntrimmedContent);
    } catch (IllegalArgumentException exception) {
      node.reportError(String.valueOf(exception.getMessage()));
      return Optional.empty();
    }
  }

  private static Optional<Script> compileScript(String code, ConfigNode node) {
    Optional<ScriptCompiler> compiler = requireCompiler(ScriptCompiler.find(), node);
    try {
      return compiler.isEmpty() ? Optional.empty() : Optional.of(compiler.get().compile(code));
    } catch (ScriptException exception) {
      node.reportError("is not a valid script: " + exception.getMessage());
      return Optional.empty();
    }
  }

  private static <T> Optional<T> requireCompiler(Optional<T> compiler, ConfigNode node) {
    if (compiler.isEmpty()) {
      node.reportError("needs the belay-routing module. Add that dependency.");
    }
    return compiler;
  }

  private static List<String> readPointers(ConfigNode node) {
    if (node.isPresent() && (node.asList().isEmpty() || node.asList().size() > MAX_POINTER_COUNT)) {
      node.reportError(
          "must list from 1 to %d JSON pointers, such as [/customer/email, /items/*/email]."
              .formatted(MAX_POINTER_COUNT));
    }
    return node.mapItems(item -> item.parseWith(ContentRulesReader::validatePointer));
  }

  /** Rejects the likely mistakes, because a pointer that matches nothing would leak its field. */
  private static String validatePointer(String pointer) {
    String error = null;
    if (!pointer.startsWith("/")) {
      error = "does not start with a slash. Write a JSON pointer, such as /customer/email";
    } else if (pointer.length() > MAX_POINTER_LENGTH) {
      error = "is over the limit of " + MAX_POINTER_LENGTH + " characters";
    } else if (pointer.endsWith("/") || pointer.contains("//")) {
      error = "has an empty segment. Remove the extra slash";
    } else if (pointer.contains(",/") || pointer.contains(" /")) {
      error = "looks like several pointers. Write them as [/a, /b]";
    } else if (INVALID_ESCAPE.matcher(pointer).find()) {
      error = "has an invalid escape. Write ~ as ~0, and a slash in a name as ~1";
    } else if (PARTIAL_WILDCARD.matcher(pointer).find()) {
      error = "has a * that is not a whole segment. Write it as in /items/*/email";
    }
    if (error != null) {
      throw new IllegalArgumentException(
          "has \"%s\", which %s.".formatted(LogSanitizer.sanitize(pointer, 80), error));
    }
    return pointer;
  }
}
