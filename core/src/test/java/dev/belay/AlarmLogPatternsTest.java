package dev.belay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Checks that the log text that the alarms in {@code deploy/} match still exists, because rewording
 * a log message could silently disable an alarm.
 */
class AlarmLogPatternsTest {
  private static final Pattern FILTER_PATTERN =
      Pattern.compile("(?m)^\\s*pattern\\s*=\\s*\"(.*)\"$");
  private static final Pattern QUOTED_TERM = Pattern.compile("\\\\\"(.+?)\\\\\"");
  private static final Pattern LOG_FORMAT =
      Pattern.compile("\\.(?:log|warn|error)\\(\\s*\"(.*?)\"[,)]");

  @Test
  void everyFilterTermOccursInLogStatement() throws IOException {
    List<String> terms =
        findMatches(FILTER_PATTERN, readFiles(Path.of("../deploy"), ".tf")).stream()
            .flatMap(filter -> findMatches(QUOTED_TERM, filter).stream())
            .toList();
    List<String> logFormats = findMatches(LOG_FORMAT, readFiles(Path.of("src/main/java"), ".java"));

    assertThat(terms)
        .isNotEmpty()
        .allSatisfy(
            term -> assertThat(logFormats).as(term).anyMatch(format -> format.contains(term)));
  }

  private static List<String> findMatches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String readFiles(Path directory, String extension) throws IOException {
    var text = new StringBuilder();
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.filter(file -> file.toString().endsWith(extension)).toList()) {
        text.append(Files.readString(path)).append('\n');
      }
    }
    return text.toString();
  }
}
