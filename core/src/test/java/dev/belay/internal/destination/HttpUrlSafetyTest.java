package dev.belay.internal.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpUrlSafetyTest {
  @ParameterizedTest
  @CsvSource({
    "http://fußball.test/hook, different domains",
    "https://www.FUßBALL.test/hook, different domains",
    "http://βόλος.test/hook, different domains",
    "https://tls_api.test/hook, TLS cannot verify",
    "https://api-.test/hook, TLS cannot verify",
    "https://a.-api.test/hook, TLS cannot verify"
  })
  void hostThatWouldBeMisroutedOrUnverifiableIsRejected(String url, String expectedError) {
    assertThatThrownBy(() -> HttpUrl.parse(url)).hasMessageContaining(expectedError);
    assertThat(HttpUrl.parseStored(url).findHostError()).contains(expectedError);
  }

  @ParameterizedTest
  @CsvSource({
    "https://BÜcher.test/, xn--bcher-kva.test",
    "https://xn--fuball-cta.test/, xn--fuball-cta.test",
    "https://bücher.xn--p1ai/, xn--bcher-kva.xn--p1ai",
    "http://my_app:3000/, my_app",
    "https://[::1]/, ::1"
  })
  void unambiguousHostIsAccepted(String url, String expectedHost) {
    assertThat(HttpUrl.parse(url).host()).isEqualTo(expectedHost);
  }

  @ParameterizedTest
  @CsvSource({
    "https://h.test/hooks/catch/1234567/3bq9xzk/, https://h.test/hooks/…",
    "https://h.test/hooks;key=abc, https://h.test/hooks;…",
    "https://h.test/hooks/, https://h.test/hooks/",
    "https://u:p@h.test:8443/hooks?key=a/b, https://h.test:8443/hooks?…",
    "https://h.test/0b8f5a52-6c1e-4d0f-9f37-5b1c2d3e4f50, https://h.test/…"
  })
  void displayedUrlHasOnlyOriginAndFirstPathSegment(String url, String expected) {
    assertThat(HttpUrl.parse(url)).hasToString(expected);
  }
}
