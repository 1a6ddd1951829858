package dev.belay.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventSearchPageTest extends PortalTestBase {

  @Test
  void searchIgnoresFiltersOfPreviousSearch() {
    String eventId = client.ingestEvent("evt_1");

    assertThat(
            signInOperator()
                .get("/console/events?q=evt_1&key=other&conflict=true")
                .getHeader("Location"))
        .isEqualTo("/console/events/" + eventId);
  }

  @Test
  void sameSinceAndUntilDateMatchesThatDay() {
    String eventId = client.ingestEvent("evt_1");
    String date =
        client
            .get("/events")
            .assertOkAndParseJson()
            .at("/data/0/received_at")
            .asString()
            .substring(0, 10);
    String query = "/events?since=" + date + "&until=" + date;

    assertThat(signInOperator().readPage("/console" + query)).contains(eventId);
    assertThat(client.get(query).assertOkAndParseJson().at("/data/0/id").asString())
        .isEqualTo(eventId);
  }

  @Test
  void invalidCursorShowsErrorInsteadOfEmptyList() {
    client.ingestEvent("evt_1");
    CookieHttpClient operator = signInOperator();

    for (String listName : List.of("events", "deliveries", "refused", "actions")) {
      for (String cursor : List.of("%21", "0", "-1", "zzzzzzzzzzzzz")) {
        GatewayClient.Response response =
            operator.get("/console/" + listName + "?cursor=" + cursor);
        assertThat(response.getStatus()).isEqualTo(400);
        assertThat(response.getText()).contains("cursor is").doesNotContain("class=\"empty\"");
      }
    }
    assertThat(operator.readPage("/console/actions?cursor=1")).contains("No entries on this page");
  }
}
