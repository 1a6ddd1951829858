package dev.belay.telemetry.internal;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.icegreen.greenmail.junit5.GreenMailExtension;
import com.icegreen.greenmail.util.ServerSetupTest;
import dev.belay.internal.alerting.AlertNotification;
import dev.belay.model.EventId;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.SearchFilter;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EmailTransportTest extends TelemetryTestBase {
  @RegisterExtension
  final GreenMailExtension mailServer = new GreenMailExtension(createServerSetup());

  private static com.icegreen.greenmail.util.ServerSetup createServerSetup() {
    var setup = ServerSetupTest.SMTP.dynamicPort();
    setup.setServerStartupTimeout(60_000);
    return setup;
  }

  private void startBelay(String password) {
    var channel =
        Map.of(
            "email",
            List.of("ops@example.com", "boss@example.com"),
            "from",
            "belay@example.com",
            "smtp",
            "smtp://belay:" + password + "@127.0.0.1:" + mailServer.getSmtp().getPort());
    buildBelay(builder ->
        builder.set(
            "alerts",
            Map.of("channels", Map.of("mail", channel), "rules", Map.of("low-disk", "off"))));
    belay.start();
  }

  @Test
  void notificationIsRetriedAfterAuthenticationFailureAndReachesAllRecipients() throws Exception {
    mailServer.setUser("belay@example.com", "belay", "p:w/d");
    startBelay("mistyped");
    sendAcceptedEvent("e1", "poison");
    waitUntilAsserted(() ->
        assertThat(belay.watching().getFiringAlerts())
            .extracting(Alert::formatKey)
            .contains("alert-channel alert:mail"));
    EventId notificationId =
        belay
            .operations()
            .searchEvents(
                SearchFilter.builder().source(AlertNotification.SOURCE).build(),
                PageRequest.first(1))
            .data()
            .getFirst()
            .id();
    assertThat(
            belay
                .operations()
                .findEventDetails(notificationId)
                .orElseThrow()
                .attempts()
                .getFirst()
                .error())
        .isEqualTo("the mail server refused the user or the password");

    belay.close();
    startBelay("p:w%2Fd");
    belay.operations().retryNow("alert:mail");
    waitUntilAsserted(() -> assertThat(mailServer.getReceivedMessages()).hasSize(2));
    MimeMessage receivedMail = mailServer.getReceivedMessages()[0];
    assertThat(receivedMail.getSubject()).isEqualTo("Belay alert: dead-letters (app)");
    assertThat(receivedMail.getContent().toString())
        .contains("no such <order>", "Next: ", "belay replay");
  }
}
