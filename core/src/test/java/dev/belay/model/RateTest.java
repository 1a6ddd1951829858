package dev.belay.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateTest {
  @ParameterizedTest
  @CsvSource({
    "50, 50/s",
    "50/sec, 50/s",
    "50 per Second, 50/s",
    "10/min, 10/m",
    "10 / 5 minutes, 10/5m",
    "7/hr, 7/h",
    "7/hour, 7/h",
    "1000/day, 1000/d",
    "0.5/s, 1/2s",
    ".5, 1/2s",
    "20.0, 20/s",
    "1.5/min, 2/80s",
    "0.3/s, 1/3334ms",
    "33.333/s, 34/1021ms"
  })
  void parsedRateRoundTripsThroughToString(String text, String expectedText) {
    Rate rate = Rate.parse(text).orElseThrow();

    assertThat(rate).hasToString(expectedText);
    assertThat(Rate.parse(expectedText)).contains(rate);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "0",
        "0.0/s",
        "-1/s",
        "5/0s",
        "5/",
        "5/month",
        "fast",
        "999999999.5",
        "0.000000000000000001/d"
      })
  void rejectsInvalidText(String text) {
    assertThat(Rate.parse(text)).isEmpty();
  }
}
