package dev.belay.internal.crypto;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;

/** Generates secrets and creates the files that hold them. */
public final class SecretFiles {

  private SecretFiles() {}

  /** Returns 192 random bits in hexadecimal. */
  public static String generateSecret() {
    return HexFormat.of().formatHex(RandomBytes.generate(24));
  }

  /**
   * Creates a file that only its owner can read. The content is written to a temporary file,
   * synced, and then renamed. An existing file is never replaced.
   */
  public static void createOwnerOnlyFile(Path file, ContentWriter contentWriter)
      throws IOException {
    Path temporaryFile = createTemporaryFile(file);
    // A command that is interrupted during a download runs shutdown hooks, but no finally block.
    temporaryFile.toFile().deleteOnExit();
    writeAndRename(temporaryFile, file, contentWriter);
  }

  /**
   * Like {@link #createOwnerOnlyFile}, but atomically replaces an existing file. The new content
   * survives a power failure once this method returns.
   */
  public static void replaceOwnerOnlyFile(Path file, ContentWriter contentWriter)
      throws IOException {
    writeAndRename(createTemporaryFile(file), file, contentWriter, StandardCopyOption.ATOMIC_MOVE);
    // Only POSIX file systems can open a directory.
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      try (var directory = FileChannel.open(file.toAbsolutePath().resolveSibling(""))) {
        directory.force(true);
      }
    }
  }

  private static Path createTemporaryFile(Path file) throws IOException {
    return Files.createTempFile(file.toAbsolutePath().getParent(), ".belay-", ".partial");
  }

  private static void writeAndRename(
      Path temporaryFile, Path file, ContentWriter contentWriter, CopyOption... moveOptions)
      throws IOException {
    try (var channel = FileChannel.open(temporaryFile, StandardOpenOption.WRITE)) {
      contentWriter.writeTo(Channels.newOutputStream(channel));
      channel.force(true);
      Files.move(temporaryFile, file, moveOptions);
    } finally {
      Files.deleteIfExists(temporaryFile);
    }
  }

  /** Writes the content of a new file. */
  public interface ContentWriter {
    void writeTo(OutputStream output) throws IOException;
  }
}
