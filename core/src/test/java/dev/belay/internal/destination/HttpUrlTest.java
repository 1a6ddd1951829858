package dev.belay.internal.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpUrlTest {
  @ParameterizedTest
  @CsvSource({
    "HTTP://My_App:3000, my_app:3000, /",
    "https://app.test:443?a=1#top, app.test, /?a=1",
    "http://[::1]:81/a b/ë%20, [::1]:81, /a%20b/%C3%AB%20",
    "http://bücher.test/@me, xn--bcher-kva.test, /@me"
  })
  void parseNormalizesAuthorityAndTarget(
      String text, String expectedAuthority, String expectedTarget) {
    HttpUrl url = HttpUrl.parse(text);
    assertThat(url.getAuthority()).isEqualTo(expectedAuthority);
    assertThat(url.requestTarget()).isEqualTo(expectedTarget);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost:3000",
        "ftp://a",
        "http://",
        "http://a:0",
        "http://a:99999",
        "http://a..b",
        "http://a/\r\nX: 1",
        "http://[1:2]"
      })
  void invalidUrlIsRejected(String text) {
    assertThatThrownBy(() -> HttpUrl.parse(text)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void toStringRedactsPossibleCredentials() {
    assertThat(
            HttpUrl.parse(
                "https://app:hunter2@hooks.test/payment-notifications-inbound/Xq3k9LmZp0Rt7Vb2Nc5Ws8Yd?key=hunter2"))
        .hasToString("https://hooks.test/payment-notifications-inbound/…?…");
  }
}
