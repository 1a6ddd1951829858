package dev.belay.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.SecretFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The file in the data directory with the admin token that Belay generates if {@code admin.token}
 * is not set.
 */
public final class AdminTokenFile {
  private AdminTokenFile() {}

  public static Path getPath(Path dataDirectory) {
    return dataDirectory.resolve("admin-token");
  }

  public static Secret readToken(Path dataDirectory) throws IOException {
    String token = Files.readString(getPath(dataDirectory)).strip();
    if (token.isEmpty()) {
      throw new IOException(
          getPath(dataDirectory)
              + " is empty. Delete it, and the next start generates a new token.");
    }
    return new Secret(token);
  }

  static Secret readOrCreateToken(Path dataDirectory) throws IOException {
    if (!Files.exists(getPath(dataDirectory))) {
      SecretFiles.createOwnerOnlyFile(
          getPath(dataDirectory),
          out -> out.write((SecretFiles.generateSecret() + "\n").getBytes(UTF_8)));
    }
    return readToken(dataDirectory);
  }
}
