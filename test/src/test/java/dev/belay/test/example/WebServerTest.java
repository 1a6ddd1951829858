package dev.belay.test.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Request;
import dev.belay.test.BelayTest;
import dev.belay.test.RecordingReceiver;
import dev.belay.test.TestBelay;
import dev.belay.test.TestWebhook;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.RestClient;

@DirtiesContext
@BelayTest(
    webEnvironment = WebEnvironment.RANDOM_PORT,
    properties = {
      "belay.destinations.warehouse.url=${recording-receiver.url}",
      "server.address=127.0.0.1"
    })
class WebServerTest {
  @LocalServerPort int port;

  @Test
  void signedRequestPassesThroughTheApplicationsServer(
      @Autowired TestBelay belay, @Autowired RecordingReceiver warehouse) {
    Request request =
        belay.createRequest(
            "psp",
            TestWebhook.of("{\"id\":\"pay-1\",\"type\":\"payment.succeeded\",\"order\":\"o-1\"}"));

    RestClient.create("http://127.0.0.1:" + port)
        .post()
        .uri("/in/psp")
        .headers(headers -> request.headers().forEach(headers::add))
        .body(request.body())
        .retrieve()
        .toBodilessEntity();

    assertThat(warehouse.awaitRequests(1).getFirst().text()).isEqualTo("{\"order\":\"o-1\"}");
  }
}
