package dev.belay.internal.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetaUpdateSplitterTest {
  private final IngestFixture fixture = IngestFixture.of("provider: meta, secret: s");

  private static String formatBodyWithChanges(String changes) {
    return "{\"object\":\"whatsapp_business_account\",\"entry\":[{\"id\":\"WABA1\",\"changes\":["
        + changes
        + "]}]}";
  }

  private static String formatBodyWithMessages(String value) {
    return formatBodyWithChanges("{\"value\":{" + value + "},\"field\":\"messages\"}");
  }

  @Test
  void eachChangeIsRoutedByItsType() {
    fixture.configure(
        """
        sources: {in: {provider: meta, secret: s, to: app}}
        destinations: {app: {url: 'http://localhost:1/', types: [messages]}}
        """);
    String accountChange = "{\"field\":\"account_update\",\"value\":{\"n\": 1.50}}";
    String messageChange =
        "{\"field\":\"messages\",\"value\":{\"messages\":[{\"from\":\"1\",\"text\":\"\\u00eb\"}]}}";
    fixture.sendRequest(
        fixture.createSignedRequest(formatBodyWithChanges(accountChange + "," + messageChange)));
    assertThat(fixture.getStoredBodies())
        .containsExactly(
            formatBodyWithChanges(accountChange), formatBodyWithChanges(messageChange));
    assertThat(fixture.storedEvents)
        .extracting(
            incomingEvent -> incomingEvent.event().type(),
            incomingEvent -> incomingEvent.event().key(),
            incomingEvent -> incomingEvent.routes().size())
        .containsExactly(tuple("account_update", "WABA1", 0), tuple("messages", "1", 1));
  }

  @Test
  void eachMessageAndStatusHasItsOwnKeyAndContact() {
    fixture.sendRequest(
        fixture.createSignedRequest(
            formatBodyWithMessages(
                """
                "contacts":[{"wa_id":"2"},{"user_id":"US.1"}],"messages":[{"from_user_id":"US.1"},{"from":"2"}],\
                "statuses":[{"recipient_id":"2"},{"recipient_id":"4","recipient_user_id":"US.1"}]\
                """)));
    assertThat(fixture.storedEvents)
        .extracting(incomingEvent -> incomingEvent.event().key())
        .containsExactly("US.1", "2", "2", "US.1");
    assertThat(fixture.getStoredBodies())
        .startsWith(
            formatBodyWithMessages(
                "\"contacts\":[{\"user_id\":\"US.1\"}],\"messages\":[{\"from_user_id\":\"US.1\"}]"),
            formatBodyWithMessages(
                "\"contacts\":[{\"wa_id\":\"2\"}],\"messages\":[{\"from\":\"2\"}]"),
            formatBodyWithMessages(
                "\"contacts\":[{\"wa_id\":\"2\"}],\"statuses\":[{\"recipient_id\":\"2\"}]"));
  }

  @Test
  void eachUpdateIsSignedForItsOwnBody() {
    fixture.sendRequest(
        fixture.createSignedRequest(formatBodyWithChanges("{\"field\":\"a\"},{\"field\":\"b\"}")));
    Headers headers = fixture.ingestService.resign(fixture.getLastEvent(), fixture.now);
    assertThat(headers.getFirst("X-Hub-Signature-256"))
        .isEqualTo(
            fixture
                .createSignedRequest(fixture.getStoredBodies().getLast())
                .headers()
                .getFirst("X-Hub-Signature-256"));
  }

  @Test
  void entriesAndMessengerEventsAreSplit() {
    fixture.sendRequest(
        fixture.createSignedRequest(
            """
            {"object":"page","entry":[{"id":"p1","messaging":[{"sender":{"id":"a"}},{"sender":{"id":"b"}}],
            "changes":[{"field":"feed"}]},{"id":"p2","changed_fields":["name"]}]}\
            """));
    assertThat(fixture.storedEvents)
        .extracting(IncomingEvent::event)
        .extracting(Event::type, Event::key)
        .containsExactly(
            tuple("page", "a"), tuple("page", "b"), tuple("feed", "p1"), tuple("page", "p2"));
  }

  @Test
  void requestWith1000UpdatesIsSplitAndItsRetryIsDuplicate() {
    String statuses =
        IntStream.range(0, 1000)
            .mapToObj("{\"recipient_id\":\"%d\"}"::formatted)
            .collect(Collectors.joining(","));
    Request request =
        fixture.createSignedRequest(formatBodyWithMessages("\"statuses\":[" + statuses + "]"));
    fixture.sendRequest(request);
    fixture.sendRequest(request);
    assertThat(fixture.storedEvents)
        .extracting(incomingEvent -> incomingEvent.event().key())
        .hasSize(1000)
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        " { \"entry\" : [ {\"id\":\"1\"} ] }\n",
        "{\"entry\":[]}",
        "{\"entry\":[{},{}",
        "{\"entry\":[{},{}]} {}",
        "[1,2]"
      })
  void singleUpdateOrInvalidBodyIsUnchanged(String body) {
    fixture.sendRequest(fixture.createSignedRequest(body));
    assertThat(fixture.getStoredBodies()).containsExactly(body);
  }
}
