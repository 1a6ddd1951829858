package dev.belay.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Base64;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/**
 * Sends a batch with items 1 and 2, then one with items 2 and 3. The application must receive each
 * item once, in the provider's batch format.
 */
class BatchDeliveryTest extends GatewayTestBase {
  private interface BatchSender {
    RawHttpSocket.RawMessage send(String body) throws Exception;
  }

  private interface ItemFactory {
    String createItem(int number) throws Exception;
  }

  private void assertEachItemArrivesOnce(
      String batchFormat, ItemFactory itemFactory, BatchSender sender) throws Exception {
    assertThat(
            sender
                .send(
                    batchFormat.formatted(
                        itemFactory.createItem(1) + ",\r\n" + itemFactory.createItem(2)))
                .getStatus())
        .isEqualTo(200);
    assertThat(
            sender
                .send(
                    batchFormat.formatted(
                        itemFactory.createItem(2) + "," + itemFactory.createItem(3)))
                .getStatus())
        .isEqualTo(200);
    assertThat(awaitDeliveries(3))
        .map(GatewayTestBase::getBodyText)
        .containsExactlyInAnyOrder(
            batchFormat.formatted(itemFactory.createItem(1)),
            batchFormat.formatted(itemFactory.createItem(2)),
            batchFormat.formatted(itemFactory.createItem(3)));
  }

  private static String encodeBase64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static String computeBase64Hmac(String message) throws GeneralSecurityException {
    return encodeBase64(computeHmac("HmacSHA256", message.getBytes(UTF_8)));
  }

  @Test
  void sendGridBatchItemsAreDeliveredOnce() throws Exception {
    KeyPair keyPair = KeyPairGenerator.getInstance("EC").generateKeyPair();
    startGateway(
        "in: provider: sendgrid, secret: '" + encodeBase64(keyPair.getPublic().getEncoded()) + "'");
    long timestamp = getEpochSecond();
    assertEachItemArrivesOnce(
        "[%s]\r\n",
        "{ \"sg_event_id\" : \"%d\", \"to\":\"Zoë\" }"::formatted,
        body -> {
          Signature signature = Signature.getInstance("SHA256withECDSA");
          signature.initSign(keyPair.getPrivate());
          signature.update((timestamp + body).getBytes(UTF_8));
          return post(
              "in",
              body,
              "X-Twilio-Email-Event-Webhook-Timestamp: " + timestamp,
              "X-Twilio-Email-Event-Webhook-Signature: " + encodeBase64(signature.sign()));
        });
  }

  @Test
  void hubSpotBatchItemsAreDeliveredOnce() throws Exception {
    startGateway("in: provider: hubspot, secret: secret");
    long timestamp = getEpochSecond() * 1000;
    assertEachItemArrivesOnce(
        "[%s]",
        "{\"eventId\":1,\"objectId\":%d}"::formatted,
        body ->
            post(
                "in",
                body,
                "X-HubSpot-Request-Timestamp: " + timestamp,
                "X-HubSpot-Signature-v3: "
                    + computeBase64Hmac("POSThttps://localhost/in/in" + body + timestamp)));
  }

  @Test
  void adyenBatchItemsAreDeliveredOnce() throws Exception {
    startGateway(
        "in: provider: adyen, secret: '" + HexFormat.of().formatHex(SECRET.getBytes(UTF_8)) + "'");
    assertEachItemArrivesOnce(
        "{\"live\":\"false\",\"notificationItems\":[%s]}",
        number ->
            "{\"NotificationRequestItem\":{\"additionalData\":{\"hmacSignature\":\"%s\"},\"pspReference\":\"%d\",\"eventCode\":\"REFUND\",\"success\":\"true\"}}"
                .formatted(computeBase64Hmac(number + "::::::REFUND:true"), number),
        body -> post("in", body));
  }

  @Test
  void eventGridBatchItemsAreDeliveredOnce() throws Exception {
    startGateway("in: provider: azure-event-grid, secret: secret");
    assertEachItemArrivesOnce(
        "[%s]",
        "{\"id\":\"%d\",\"eventType\":\"t\"}"::formatted, body -> post("in?token=secret", body));
  }

  @Test
  void cloudEventsBatchItemsAreDeliveredOnce() throws Exception {
    startGateway("in: provider: cloudevents, secret: secret");
    assertEachItemArrivesOnce(
        "[%s]",
        "{\"id\":\"1\",\"source\":\"/%d\"}"::formatted,
        body ->
            post(
                "in",
                body,
                "Authorization: Bearer secret",
                "Content-Type: application/cloudevents-batch+json"));
  }
}
