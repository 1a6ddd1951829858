package dev.belay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.testing.DocumentedCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DocumentationLinksTest {
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\(([^):#]*)(?:#([^)]+))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

  @Test
  void relativeLinksNameExistingFilesAndHeadings() throws IOException {
    for (Path page : DocumentedCode.findPages()) {
      for (MatchResult link : RELATIVE_LINK.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("a link in %s", page).exists();
        if (link.group(2) != null) {
          assertThat(listAnchors(target)).as("a link in %s", page).contains(link.group(2));
        }
      }
    }
  }

  private static List<String> listAnchors(Path page) throws IOException {
    return HEADING
        .matcher(Files.readString(page))
        .results()
        .map(heading ->
            heading.group(1).toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
