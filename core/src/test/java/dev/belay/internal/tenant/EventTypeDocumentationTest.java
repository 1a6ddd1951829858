package dev.belay.internal.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.tenant.EventTypeDocumentation.Field;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventTypeDocumentationTest {
  private static EventTypeDocumentation describeSchemas(String schemas) {
    var settings = new EventTypeSettings("", schemas, false, false, null, List.of());
    return EventTypeDocumentation.of(new EventType("t", settings, Instant.EPOCH, Instant.EPOCH));
  }

  @Test
  void newestSchemaIsFlattenedAndRecursionIsExpandedOnce() {
    EventTypeDocumentation documentation =
        describeSchemas(
            """
            {"9": {"properties": {"old": {}}},
             "10": {"$ref": "#/definitions/node", "examples": [{"at": null}],
               "oneOf": [{"required": ["kind"], "properties": {"kind": {"enum": ["a", 1]}}}],
               "definitions": {"node": {"type": "object", "description": "A node", "required": ["at"],
                 "properties": {"at": {"type": ["string", "null"], "format": "date"},
                   "parent": {"$ref": "#/definitions/node"}, "extra": true}}}}}
            """);

    assertThat(documentation.fields())
        .containsExactly(
            new Field("at", "string | null (date)", true, ""),
            new Field("parent", "object", false, "A node"),
            new Field("extra", "any", false, ""),
            new Field("kind", "\"a\" | 1", false, ""));
    assertThat(documentation.examples()).containsExactly("{\"at\":null}");
    assertThat(documentation.isTruncated()).isFalse();
  }

  @Test
  void exponentialSchemaIsTruncated() {
    String definitions =
        IntStream.range(0, 60)
            .mapToObj(index ->
                "\"d%d\":{\"properties\":{\"a\":{\"$ref\":\"#/$defs/d%2$d\"},\"b\":{\"$ref\":\"#/$defs/d%2$d\"}}}"
                    .formatted(index, index + 1))
            .collect(Collectors.joining(","));

    EventTypeDocumentation documentation =
        describeSchemas("{\"$ref\":\"#/$defs/d0\",\"$defs\":{" + definitions + "}}");

    assertThat(documentation.isTruncated()).isTrue();
    assertThat(documentation.fields()).hasSizeBetween(100, 2000);
  }
}
