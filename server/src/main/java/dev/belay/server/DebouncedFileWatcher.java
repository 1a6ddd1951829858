package dev.belay.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belay.internal.config.yaml.FileReferences;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Detects when a configuration file, or a file that it references, has changed and then stopped
 * changing. Each poll reads the content by path, so it detects an atomic rename or a replaced
 * symlink as well as a write, on any file system.
 */
final class DebouncedFileWatcher {
  /** The number of consecutive polls that must read the same new content. */
  static final int REQUIRED_STABLE_POLLS = 4;

  private final Path file;

  /** Null after a change during a reload, so that any content is then reported. */
  private @Nullable String stableContent;

  private String latestContent;
  private int stablePollCount;

  DebouncedFileWatcher(Path file) {
    this.file = file;
    this.latestContent = readContentWithReferencedFiles();
    this.stableContent = latestContent;
  }

  /** Polls once. Returns true if new content became stable with this poll. */
  boolean pollForChange() {
    String currentContent = readContentWithReferencedFiles();
    stablePollCount =
        currentContent.equals(latestContent)
            ? Math.min(stablePollCount + 1, REQUIRED_STABLE_POLLS)
            : 1;
    latestContent = currentContent;
    if (stablePollCount < REQUIRED_STABLE_POLLS || currentContent.equals(stableContent)) {
      return false;
    }
    stableContent = currentContent;
    return true;
  }

  /**
   * Returns whether the stable content is empty, which means that the file is blank, missing or
   * unreadable.
   */
  boolean isStableContentEmpty() {
    return stableContent != null && stableContent.isBlank();
  }

  /**
   * Returns whether the file still has its stable content. If not, restarts the debounce, so that a
   * change is reported again.
   */
  boolean confirmUnchangedOrReset() {
    if (readContentWithReferencedFiles().equals(stableContent)) {
      return true;
    }
    stableContent = null;
    stablePollCount = 0;
    return false;
  }

  private String readContentWithReferencedFiles() {
    try {
      byte[] bytes = Files.readAllBytes(file);
      var snapshot = new StringBuilder(new String(bytes, ISO_8859_1));
      for (Path referencedFile : FileReferences.listFiles(bytes, file)) {
        snapshot.append('\0').append(readReferencedFile(referencedFile));
      }
      return snapshot.toString();
    } catch (IOException exception) {
      return "";
    }
  }

  private static String readReferencedFile(Path referencedFile) {
    try {
      return FileReferences.readContent(referencedFile);
    } catch (IllegalArgumentException _) {
      return "";
    }
  }
}
