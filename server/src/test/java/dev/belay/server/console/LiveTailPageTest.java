package dev.belay.server.console;

import static dev.belay.server.console.EventListFixture.findUrl;
import static dev.belay.server.console.EventListFixture.listEventIds;
import static dev.belay.server.console.EventListFixture.sendEvent;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LiveTailPageTest extends PortalTestBase {
  private static String findNextUrl(String html) {
    return findUrl(html, "data-next-url=\"(.*?)\"");
  }

  @Test
  void eachMatchingEventIsReturnedOnce() {
    restartServer(EventListFixture.createYaml(receiver));
    CookieHttpClient admin = signInOperator();
    String earlierId = sendEvent(client, "a", "order.paid", "a", "zoe");
    String firstPage = admin.readPage("/console/events/live?type=order.*&contains=zoe");
    assertThat(listEventIds(firstPage)).containsExactly(earlierId);
    assertThat(findNextUrl(firstPage)).doesNotContain("zoe");

    String matchingId = sendEvent(client, "b", "order.paid", "b", "zoe");
    sendEvent(client, "c", "refund.created", "c", "zoe");
    sendEvent(client, "d", "order.paid", "d", "max");
    String update = admin.readPage(findNextUrl(firstPage));

    assertThat(listEventIds(update)).containsExactly(matchingId);
    assertThat(listEventIds(admin.readPage(findNextUrl(update)))).isEmpty();
    assertThat(admin.get("/console/events/live?cursor=nonsense").getStatus()).isEqualTo(400);
  }
}
