package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.ingest.source.EventSchema;
import dev.belay.internal.ingest.source.LazyJsonTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LargeBodySchemaTest {
  private static final long MAX_HEAP_BYTES = 4 << 20;

  @TempDir Path directory;

  private String findViolation(String schema, String body) throws IOException {
    return EventSchema.load(Files.writeString(directory.resolve("schema.json"), schema))
        .findViolation(body.getBytes(UTF_8), MAX_HEAP_BYTES);
  }

  @Test
  void arrayOfEmptyObjectsIsValidatedToItsLastElement() throws IOException {
    String schema = "{\"items\":{\"type\":\"object\"}}";
    String elements = "[" + "{},".repeat(500_000);

    assertThat(findViolation(schema, elements + "{}]")).isNull();
    assertThat(findViolation(schema, elements + "7]")).contains("/500000", "object expected");
  }

  @Test
  void lazyTreeEqualsFullyParsedTree() {
    String records = "{\"a\": [1, -2.5e3, null], \"é\" : \"x,\\\" \"} ,\n".repeat(2_000);
    String text = "é".repeat(20_000);
    byte[] json =
        "\uFEFF {\"n\":1,\"list\":[ %s[%s true],\"%s\",\"\\n%s\" ] ,\"n\":2, \"o\":{\"s\":\"%s\"}}\n"
            .formatted(records, records, text, text, text)
            .getBytes(UTF_8);

    JsonNode tree = new LazyJsonTree(json, MAX_HEAP_BYTES, false).readRoot();

    assertThat(tree.toString()).isEqualTo(JsonMapper.shared().readTree(json).toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"uniqueItems\":true}",
        "{\"$ref\":\"unique.json\"}",
        "{\"anyOf\":[{\"items\":{\"type\":\"string\"}},true]}"
      })
  void validationOverMemoryLimitIsReportedAsViolation(String schema) throws IOException {
    Files.writeString(directory.resolve("unique.json"), "{\"uniqueItems\":true}");

    assertThat(findViolation(schema, IntStream.range(0, 5_000).boxed().toList().toString()))
        .isNull();
    assertThat(findViolation(schema, IntStream.range(0, 200_000).boxed().toList().toString()))
        .contains("more than 4 MB of memory");
  }

  @Test
  void violationNamesItsCause() throws IOException {
    String padding = "1,".repeat(20_000);

    assertThat(findViolation("{}", "[".repeat(100_000) + "]".repeat(100_000)))
        .isEqualTo("the body is too deeply nested to check: the limit is 500 levels");
    assertThat(findViolation("{}", "1".repeat(5_000))).contains("too long to check");
    assertThat(findViolation("{}", "[" + padding)).isEqualTo("the body is not JSON");
    assertThat(findViolation("{}", "[" + padding + "1] 2")).isEqualTo("the body is not JSON");
  }
}
