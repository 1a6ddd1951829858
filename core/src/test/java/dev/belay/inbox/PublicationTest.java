package dev.belay.inbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PublicationTest {
  private final Publication publication = Publication.json("order.paid", "{}");

  @Test
  void blankKeyOrIdBecomesNull() {
    assertThat(publication.key(" ").key()).isNull();
    assertThat(publication.id("").id()).isNull();
  }

  @Test
  void invalidFieldsAreRejectedOnConstruction() {
    assertThatThrownBy(() -> publication.key("k".repeat(513)))
        .hasMessageContaining("key is over the limit");
    assertThatThrownBy(() -> Publication.json(" ", "{}")).hasMessageContaining("needs a type");
    assertThatThrownBy(() -> Publication.of("t", new byte[0], "text/plain\r\nX: y"))
        .hasMessageContaining("content type");
    assertThatThrownBy(() -> Publication.of("t", new byte[Publication.MAX_BODY_BYTES + 1], "a/b"))
        .hasMessageContaining("25 MB");
  }
}
