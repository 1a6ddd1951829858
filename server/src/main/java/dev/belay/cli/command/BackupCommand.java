package dev.belay.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.client.ListenerResponse;
import dev.belay.internal.crypto.MasterKeyList;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.SecretFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Downloads a backup of the SQLite database, and any generated master key, from a running server.
 */
@Command(
    name = "backup",
    description = "Save a consistent copy of the database while the server runs.")
public final class BackupCommand extends ClientCommand {
  @Parameters(paramLabel = "FILE", description = "The local file to create. It must not exist.")
  private Path file = Path.of("");

  static Path getMasterKeyFile(Path backupFile) {
    return Path.of(backupFile + ".master-key");
  }

  @Override
  public void run() {
    Path keyFile = getMasterKeyFile(file);
    for (Path target : List.of(file, keyFile)) {
      if (Files.exists(target)) {
        throw CommandException.ofFailure(
            target + " already exists, and a backup never overwrites a file. Specify a new file.");
      }
    }
    AdminClient adminClient = createAdminClient();
    try {
      // The backup file is renamed to its final name only after the master key is on disk.
      SecretFiles.createOwnerOnlyFile(
          file,
          out -> {
            List<Secret> earlierKeys = readMasterKeys(adminClient);
            ListenerResponse response = adminClient.openStream("/backup");
            try (InputStream content = response.body()) {
              if (content.transferTo(out) != response.contentLength()) {
                throw new EOFException(
                    "the server closed the connection before the download was complete");
              }
            }
            saveMasterKeys(
                Stream.concat(readMasterKeys(adminClient).stream(), earlierKeys.stream())
                    .distinct()
                    .toList(),
                keyFile);
          });
      long sizeBytes = Files.size(file);
      boolean hasKeyFile = Files.exists(keyFile);
      printResult(
          JsonMapper.shared()
              .createObjectNode()
              .put("file", file.toString())
              .put("size", sizeBytes)
              .put("master_key_file", hasKeyFile ? keyFile.toString() : null),
          () ->
              getContext()
                  .printLine(
                      "Saved %d bytes to %s%s."
                          .formatted(
                              sizeBytes,
                              file,
                              hasKeyFile ? ", and the master key to " + keyFile : "")));
    } catch (IOException exception) {
      throw CommandException.ofFailure(
          "could not save %s: %s.".formatted(file, CommandException.describeCause(exception)));
    }
  }

  /**
   * Returns the generated master keys, if any. It is called before and after the download, because
   * a key may be generated, or removed by a rotation, in between.
   */
  private static List<Secret> readMasterKeys(AdminClient adminClient) {
    JsonNode keys = adminClient.get("/backup/master-key").path("master_key");
    return keys.isString()
        // A damaged key file is copied as it is, so that it does not prevent a backup of the
        // events.
        ? MasterKeyList.parse(keys.asString()).orElse(List.of(new Secret(keys.asString())))
        : List.of();
  }

  private static void saveMasterKeys(List<Secret> keys, Path keyFile) throws IOException {
    if (!keys.isEmpty()) {
      SecretFiles.createOwnerOnlyFile(
          keyFile, out -> out.write((MasterKeyList.format(keys) + "\n").getBytes(UTF_8)));
    }
  }
}
