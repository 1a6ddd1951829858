package dev.belay.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.config.ConfigReader;
import dev.belay.spi.Destination;
import dev.belay.spi.broker.BrokerTarget;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokerDestinationTypesTest {
  private static final String CONNECTION_STRING =
      "Endpoint=sb://shop.example.test/;SharedAccessKeyName=n;SharedAccessKey=hunter2=";

  private static Destination readDestination(String settings) {
    return ConfigReader.read(
            "destinations: {q: {" + settings + "}}",
            Path.of("belay.yaml"),
            Map.of("C", CONNECTION_STRING))
        .destinations()
        .get("q");
  }

  @Test
  void fifoOrSessionQueueIsOrderedByDefault() {
    assertThat(readDestination("sqs: 'https://q.example.test/1/a.fifo'").ordering()).isNotNull();
    assertThat(readDestination("sqs: 'https://q.example.test/1/a.fifo', ordered: false").ordering())
        .isNull();
    assertThat(readDestination("sqs: 'https://q.example.test/1/a/'").ordering()).isNull();
    Destination serviceBusDestination =
        readDestination(
            "service-bus: {connection-string: '${C}', queue: a, sessions: true}, worker: {concurrency: 2}");
    assertThat(serviceBusDestination.ordering()).isNotNull();
    assertThat(((BrokerTarget) serviceBusDestination.target()).workerLimits())
        .isEqualTo(new BrokerTarget.WorkerLimits(Destination.DEFAULT_TIMEOUT, 2));
    assertThat(serviceBusDestination.toString())
        .contains("shop.example.test")
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          sqs: 'arn:aws:sqs:eu-west-1:1:a' | not its name or ARN
          sqs: 'http://h/1/a', service-bus: '${C}' | more than one of
          sqs: 'http://h/1/a', max-message: 2MB | from 8KB to 1MB
          service-bus: '${C}' | names no queue
          service-bus: '${C};oops;EntityPath=a' | not Name=value
          service-bus: {connection-string: '${C};EntityPath=a', queue: b} | differs from
          service-bus: {queue: b} | connection-string is missing
          service-bus: {connection-string: '${C}', topic: t}, worker: true | cannot have a worker
          """)
  void invalidSettingIsReportedWithoutSecret(String settings, String expectedError) {
    assertThatThrownBy(() -> readDestination(settings))
        .hasMessageContaining(expectedError)
        .hasMessageNotContaining("hunter2");
  }
}
