package dev.belay.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class BodySearchPrinterTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @Test
  void printsRowsAndProgressAsPagesArrive() {
    BodySearchPrinter printer = createPrinter();

    printer.printPage(createPage("{\"id\":\"a\"}", "c1", 0.25));
    assertThat(out.toString(UTF_8).lines()).containsExactly("ID", "a");
    assertThat(err.toString(UTF_8))
        .endsWith("Searched 12,345 (25%), back to 2030-01-31T09:00:00Z.");

    printer.printPage(createPage("{\"id\":\"b\"}", "c2", 0.5));
    printer.printPage(createPage("{\"id\":\"c\",\"key\":\"k\"}", "c3", 0.75));
    assertThat(out.toString(UTF_8).lines()).containsExactly("ID", "a", "b", "ID  KEY", "c   k");
  }

  @Test
  void interruptedJsonSearchPrintsItsMatchesAndCursorOnce() {
    BodySearchPrinter printer = createPrinter("--json");
    printer.printPage(createPage("{\"id\":\"a\"}", "c1", 0.25));
    printer.printPage(createPage("{\"id\":\"b\"}", "c2", 0.5));

    printer.close();
    printer.printPage(createPage("{\"id\":\"c\"}", "c3", 0.75));
    printer.close();

    assertThat(JsonMapper.shared().readTree(out.toString(UTF_8)))
        .isEqualTo(createPage("{\"id\":\"a\"},{\"id\":\"b\"}", "c2", 0.5));
    assertThat(err.toString(UTF_8).strip())
        .endsWith("(50%), back to 2030-01-31T09:00:00Z. To continue, add: --cursor c2");
  }

  private BodySearchPrinter createPrinter(String... options) {
    return new BodySearchPrinter(
        CommandContext.of(InputStream.nullInputStream(), out, err, Map.of(), true),
        CommandLine.populateCommand(new OutputFormatOption(), options),
        new TablePrinter().addColumn("ID", "id").addColumn("KEY", "key"),
        "None.");
  }

  private static JsonNode createPage(String items, String next, double progress) {
    return JsonMapper.shared()
        .readTree(
            """
            {"data":[%s],"next":"%s","scan":{"scanned":12345,"reached_at":"2030-01-31T09:00:00Z","progress":%s}}
            """
                .formatted(items, next, progress));
  }
}
