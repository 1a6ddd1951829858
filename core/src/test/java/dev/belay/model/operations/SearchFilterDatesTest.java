package dev.belay.model.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.OperationException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SearchFilterDatesTest {
  private static final Instant NOW = Instant.parse("2027-01-06T23:30:00Z");
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void dateWithoutTimeIncludesWholeDay() {
    SearchFilter filter =
        SearchFilter.parse(Map.of("since", "2030-01-31", "until", "2030-01-31"), Instant.EPOCH);

    assertThat(filter.since()).isEqualTo("2030-01-31T00:00:00Z");
    assertThat(filter.until()).isEqualTo("2030-01-31T23:59:59.999Z");
  }

  @Test
  void explicitMidnightIsNotExtended() {
    assertThat(SearchFilter.parse(Map.of("until", "2030-01-31T00:00Z"), Instant.EPOCH).until())
        .isEqualTo("2030-01-31T00:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2027-01-06 13:30                        | 2027-01-06T12:30:00Z
          2027-01-06T13:30                        | 2027-01-06T12:30:00Z
          2027/1/6  9:05:07                       | 2027-01-06T08:05:07Z
          2027-07-06 13:30                        | 2027-07-06T11:30:00Z
          2027-01-06 13:30:05,25                  | 2027-01-06T12:30:05.250Z
          2027-01-06T13:30:05.123456789Z          | 2027-01-06T13:30:05.123456789Z
          2027-01-06t13:30:05z                    | 2027-01-06T13:30:05Z
          2027-01-06 13:30 UTC                    | 2027-01-06T13:30:00Z
          2027-01-06 13:30 GMT+2                  | 2027-01-06T11:30:00Z
          2027-01-06 13:30:00-05                  | 2027-01-06T18:30:00Z
          2027-01-06 13:30:00 +0530               | 2027-01-06T08:00:00Z
          2027-01-06T13:30:00 02:00               | 2027-01-06T11:30:00Z
          2027-01-06T13:30:00.5 02:00             | 2027-01-06T11:30:00.500Z
          2027-01-06T13:30+09:00[Asia/Tokyo]      | 2027-01-06T04:30:00Z
          2027-01-06 13:30 America/New_York       | 2027-01-06T18:30:00Z
          2027-01-06 America/New_York             | 2027-01-06T05:00:00Z
          2027-01-06                              | 2027-01-05T23:00:00Z
          Jan 6, 2027, 1:30\u202fPM               | 2027-01-06T12:30:00Z
          January 6, 2027 at 12:30 am             | 2027-01-05T23:30:00Z
          6 Jan 2027 13:30                        | 2027-01-06T12:30:00Z
          Wed, 06 Jan 2027 13:30:00 GMT           | 2027-01-06T13:30:00Z
          0:15                                    | 2027-01-06T23:15:00Z
          today                                   | 2027-01-06T23:00:00Z
          Yesterday 13:30                         | 2027-01-06T12:30:00Z
          now                                     | 2027-01-06T23:30:00Z
          2h                                      | 2027-01-06T21:30:00Z
          2h ago                                  | 2027-01-06T21:30:00Z
          2 hours ago                             | 2027-01-06T21:30:00Z
          30 min                                  | 2027-01-06T23:00:00Z
          1w                                      | 2026-12-30T23:30:00Z
          2027-01-06 13:30 america/new_york       | 2027-01-06T18:30:00Z
          1799242200                              | 2027-01-06T13:30:00Z
          1799242200123                           | 2027-01-06T13:30:00.123Z
          """)
  void timeIsInCallersZoneUnlessItNamesOne(String text, Instant expectedTime) {
    assertThat(SearchFilter.parse(Map.of("since", text), NOW, BERLIN).since())
        .isEqualTo(expectedTime);
  }

  @Test
  void repeatedHourOfDaylightSavingTimeIsIncludedTwice() {
    SearchFilter filter =
        SearchFilter.parse(
            Map.of("since", "2027-10-31 02:30", "until", "2027-10-31 02:30"), NOW, BERLIN);

    assertThat(filter.since()).isEqualTo("2027-10-31T00:30:00Z");
    assertThat(filter.until()).isEqualTo("2027-10-31T01:30:00Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "01/06/2027",
        "2027-02-30",
        "2027-01-06 25:00",
        "2027-01-06 13:30 pm",
        "2027-01-06 13:30 EST",
        "2027-01-06 13",
        "Foo 6, 2027",
        "UTC",
        "1M",
        "2 months ago",
        "2027",
        " "
      })
  void ambiguousOrInvalidTimeIsRejected(String text) {
    assertThatThrownBy(() -> SearchFilter.parse(Map.of("until", text), NOW))
        .isInstanceOf(OperationException.class)
        .hasMessageContainingAll("until is", "a date with the year first");
  }
}
