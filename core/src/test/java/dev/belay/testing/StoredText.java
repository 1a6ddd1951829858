package dev.belay.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Searches everything that a database stores for an ASCII text. */
public final class StoredText {
  private StoredText() {}

  /** Returns each occurrence of {@code text} in the files of {@code directory}, with context. */
  public static List<String> findInFiles(Path directory, String text) throws IOException {
    var occurrences = new ArrayList<String>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String content = new String(Files.readAllBytes(file), ISO_8859_1);
        for (int index = content.indexOf(text);
            index >= 0;
            index = content.indexOf(text, index + 1)) {
          occurrences.add(
              file.getFileName()
                  + ": "
                  + content.substring(index, Math.min(content.length(), index + 40)));
        }
      }
    }
    return occurrences;
  }

  /** Returns the columns, as {@code table.column}, that have a value with {@code text}. */
  public static Set<String> findInColumns(Connection connection, String text) throws SQLException {
    var tables = new ArrayList<String>();
    try (ResultSet rows =
        connection
            .getMetaData()
            .getTables(null, connection.getSchema(), "%", new String[] {"TABLE"})) {
      while (rows.next()) {
        tables.add(rows.getString("TABLE_NAME"));
      }
    }
    var columns = new TreeSet<String>();
    for (String table : tables) {
      try (var statement = connection.createStatement();
          ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
        while (rows.next()) {
          for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
            Object value = rows.getObject(column);
            if ((value instanceof byte[] bytes
                    ? new String(bytes, ISO_8859_1)
                    : String.valueOf(value))
                .contains(text)) {
              columns.add(table + "." + rows.getMetaData().getColumnName(column));
            }
          }
        }
      }
    }
    return columns;
  }
}
