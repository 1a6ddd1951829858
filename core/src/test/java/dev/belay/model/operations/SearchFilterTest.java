package dev.belay.model.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.EventIdPrefix;
import dev.belay.model.OperationException;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SearchFilterTest {
  private static final SearchFilter EVERY_CRITERION =
      SearchFilter.builder()
          .source("stripe")
          .tenant("acme")
          .type("invoice.paid")
          .key("k".repeat(600))
          .providerEventId("evt_1")
          .since(Instant.parse("2030-01-31T09:00:00Z"))
          .until(Instant.parse("2030-02-01T09:00:00.123Z"))
          .unrouted(true)
          .conflict(false)
          .recovered(true)
          .eventId(new EventId(7, 11))
          .deliveryId(DeliveryId.fromDatabaseKey(8 << 12, 13))
          .state(DeliveryState.HELD)
          .destination("shop")
          .outcome("paid")
          .cause("stale")
          .actionId(12L)
          .eventIdPrefix(new EventIdPrefix("3f9a"))
          .providerEventIdPrefix("evt_")
          .keyPrefix("cus_")
          .contains("alice@example.com")
          .build();

  @Test
  void storedFormParsesToSameFilter() {
    assertThat(EVERY_CRITERION.toMap().keySet()).containsExactlyElementsOf(SearchFilter.NAMES);
    assertThat(SearchFilter.parse(EVERY_CRITERION.toMap(), Instant.EPOCH))
        .isEqualTo(EVERY_CRITERION);
    assertThat(SearchFilter.ANY.toMap()).isEmpty();
  }

  @Test
  void toBuilderKeepsEveryCriterion() {
    assertThat(EVERY_CRITERION.toBuilder().build()).isEqualTo(EVERY_CRITERION);
  }

  @Test
  void toStringOmitsSearchText() {
    assertThat(EVERY_CRITERION.toString()).contains("source=stripe").doesNotContain("alice");
  }

  @Test
  void searchTextIsStrippedAndBounded() {
    String longestText = "\uD83D\uDE00".repeat(SearchFilter.MAX_CONTAINS_LENGTH);

    assertThat(SearchFilter.builder().contains(" " + longestText + "\n").build().contains())
        .isEqualTo(longestText);
    assertThatThrownBy(() -> SearchFilter.builder().contains(longestText + "a").build())
        .isInstanceOf(OperationException.class)
        .hasMessage("contains has 257 characters, but the limit is 256.");
    assertThatThrownBy(() -> SearchFilter.parse(Map.of("contains", " "), Instant.EPOCH))
        .hasMessage("contains is empty. Set a value or omit it.");
  }

  @Test
  void builderTruncatesOverlongKey() {
    assertThat(EVERY_CRITERION.key()).hasSizeLessThan(512);
  }
}
