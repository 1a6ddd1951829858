package dev.belay.internal.redaction;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnosticRedactorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the receiver returned HTTP 500 | the receiver returned HTTP 500
          retries exhausted; last error: timed out: no response within 15s | retries exhausted; last error: timed out: no response within 15s
          retries exhausted; last error: the handler threw Error: ann | retries exhausted; last error: the handler threw (hidden)
          the handler rejected the event: ann, which is not retried | the handler rejected the event: (hidden), which is not retried
          cannot connect to ann.example:443: the host name does not resolve | cannot connect to (hidden): the host name does not resolve
          cannot connect to a:1: TLS failed: its certificate is for another host name: ann | cannot connect to (hidden): TLS failed: its certificate is for another host name (hidden)
          nack: the receiver returned HTTP 500 | nack: (hidden)
          stale: version 3 is below 5 | stale: (hidden)
          an extension's message about ann | (hidden)
          """)
  void failureKeepsOnlyListedBeginning(String text, String expected) {
    assertThat(DiagnosticRedactor.redactFailure(text)).isEqualTo(expected);
    assertThat(DiagnosticRedactor.redactFailure(expected)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          replayed: fixed (it was delivered) | replayed: fixed (it was delivered)
          replayed: fixed (it was dead: schema: ann (it was dead)) | replayed: fixed (it was dead: schema: (hidden))
          discarded: obsolete | discarded: obsolete
          skipped: version 3 is below 5 | skipped: version (hidden)
          overtook b, which arrived first but is a later stage; not checked for staleness: its version "ann" | overtook b, which arrived first but is a later stage (hidden)
          a new note about ann | (hidden)
          """)
  void noteKeepsOnlyListedBeginning(String text, String expected) {
    assertThat(DiagnosticRedactor.redactNote(text)).isEqualTo(expected);
  }
}
