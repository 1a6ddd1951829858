package dev.belay.internal.config.yaml;

import dev.belay.config.ConfigException;
import dev.belay.internal.text.LogSanitizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Reads the text of a configuration file. */
public final class ConfigFile {
  private ConfigFile() {}

  /**
   * Reads {@code file} as UTF-8, or as UTF-16 if it has a byte order mark, which is what PowerShell
   * writes.
   *
   * @throws ConfigException if the file is unreadable, too large or in another encoding
   */
  public static String readText(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(YamlParser.MAX_BYTES + 1);
      if (bytes.length > YamlParser.MAX_BYTES) {
        throw createConfigException(
            file, "the file is over the limit of " + (YamlParser.MAX_BYTES >> 20) + " MB.");
      }
      return decode(bytes);
    } catch (NoSuchFileException exception) {
      throw createConfigException(file, "there is no such file.");
    } catch (AccessDeniedException exception) {
      throw createConfigException(file, "this user may not read the file.");
    } catch (CharacterCodingException exception) {
      throw createConfigException(file, "the file is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException exception) {
      throw createConfigException(file, "the file cannot be read: " + exception.getMessage() + ".");
    }
  }

  static String decode(byte[] bytes) throws IOException {
    var text = new StringWriter();
    new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
    return text.toString();
  }

  private static ConfigException createConfigException(Path file, String reason) {
    return new ConfigException(List.of(LogSanitizer.sanitize(file + ": " + reason)));
  }
}
