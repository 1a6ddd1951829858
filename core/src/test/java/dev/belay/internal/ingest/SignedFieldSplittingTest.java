package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Request;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Tests that a signed text does not verify when it is split into fields at other offsets. */
class SignedFieldSplittingTest {
  private static final String TIME = "2030-01-01T00:00:00.000Z";
  private static final String ALLOWED_TOPIC = "arn:aws:sns:eu-west-1:111111111111:orders";
  private static final String OTHER_TOPIC = "arn:aws:sns:eu-west-1:222222222222:other";
  private static KeyPair keyPair;

  @BeforeAll
  static void generateKeyPair() throws GeneralSecurityException {
    var generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    keyPair = generator.generateKeyPair();
  }

  private static IngestFixture createSnsFixture() {
    return IngestFixture.of(
        "provider: aws-sns, certificate: off, topics: ['arn:aws:sns:*:111111111111:*'], secret: '%s'"
            .formatted(Base64.getEncoder().encodeToString(keyPair.getPublic().getEncoded())));
  }

  private static Map<String, String> createMessage(String... overrides) {
    var fields =
        new TreeMap<>(
            Map.of(
                "Message",
                "x",
                "MessageId",
                "m3",
                "Timestamp",
                TIME,
                "TopicArn",
                ALLOWED_TOPIC,
                "Type",
                "Notification"));
    for (int i = 0; i < overrides.length; i += 2) {
      fields.put(overrides[i], overrides[i + 1]);
    }
    return fields;
  }

  private static String joinFields(Map<String, String> fields) {
    return fields.entrySet().stream()
        .map(field -> field.getKey() + "\n" + field.getValue() + "\n")
        .collect(Collectors.joining());
  }

  private static int sendSignedMessage(Map<String, String> fields) throws GeneralSecurityException {
    var signer = Signature.getInstance("SHA256withRSA");
    signer.initSign(keyPair.getPrivate());
    signer.update(joinFields(fields).getBytes(UTF_8));
    var body = new TreeMap<>(fields);
    body.put("Signature", Base64.getEncoder().encodeToString(signer.sign()));
    return createSnsFixture()
        .sendRequest(IngestFixture.createPost(JsonMapper.shared().writeValueAsString(body)))
        .status();
  }

  @Test
  void snsMessageMayContainLineBreaks() throws GeneralSecurityException {
    assertThat(sendSignedMessage(createMessage("Message", "a\r\nType\nb", "Subject", "Hi")))
        .isEqualTo(200);
  }

  @Test
  void snsMessageOfAnotherTopicCannotBeResplitAsAllowedTopic() throws GeneralSecurityException {
    String forgedPrefix = "x\nMessageId\nm3\nTimestamp\n" + TIME + "\nTopicArn\n" + ALLOWED_TOPIC;
    String extraFields = "\nMessageId\nm2\nTimestamp\n" + TIME + "\nTopicArn\n" + OTHER_TOPIC;
    var signedForType =
        createMessage(
            "Message",
            forgedPrefix + "\nType\nNotification",
            "MessageId",
            "m2",
            "TopicArn",
            OTHER_TOPIC);
    var extraFieldsInType =
        createMessage("Type", "Notification" + extraFields + "\nType\nNotification");
    var signedForTopic =
        createMessage("Message", forgedPrefix, "MessageId", "m2", "TopicArn", OTHER_TOPIC);
    var extraFieldsInTopic = createMessage("TopicArn", ALLOWED_TOPIC + extraFields);

    assertThat(joinFields(extraFieldsInType)).isEqualTo(joinFields(signedForType));
    assertThat(joinFields(extraFieldsInTopic)).isEqualTo(joinFields(signedForTopic));
    assertThat(sendSignedMessage(signedForType)).isEqualTo(403);
    assertThat(sendSignedMessage(extraFieldsInType)).isEqualTo(401);
    assertThat(sendSignedMessage(extraFieldsInTopic)).isEqualTo(401);
  }

  @Test
  void snsSubjectCannotBeMovedIntoMessageId() throws GeneralSecurityException {
    assertThat(sendSignedMessage(createMessage("MessageId", "m1\nSubject\nHi"))).isEqualTo(401);
  }

  @Test
  void snsMessageNeedsKnownTypeAndRequiredFields() throws GeneralSecurityException {
    Map<String, String> messageWithoutId = createMessage();
    messageWithoutId.remove("MessageId");

    assertThat(sendSignedMessage(messageWithoutId)).isEqualTo(401);
    assertThat(sendSignedMessage(createMessage("Type", "Other"))).isEqualTo(401);
  }

  @Test
  void onlyFreeTextFieldMayContainSeparator() {
    IngestFixture fixture =
        IngestFixture.of(
            "provider: hmac, secret: s, signed: '{/reference}:{/amount}', free-text: /reference");
    Request originalRequest =
        fixture.createSignedRequest("{\"reference\":\"a:1000\",\"amount\":\"1\"}");
    byte[] forgedBody = "{\"reference\":\"a\",\"amount\":\"1000:1\"}".getBytes(UTF_8);

    assertThat(fixture.sendRequest(originalRequest).status()).isEqualTo(200);
    assertThat(fixture.sendRequest(IngestFixture.withBody(originalRequest, forgedBody)).status())
        .isEqualTo(401);
  }

  @Test
  void bodyPrefixCannotBeMovedIntoSignedHeader() {
    IngestFixture fixture =
        IngestFixture.of("provider: standard-webhooks, secret: whsec_c2VjcmV0c2VjcmV0");
    long epochSeconds = fixture.now.getEpochSecond();
    Request originalRequest =
        fixture.createSignedRequest("{\"comment\":\"." + epochSeconds + ".forged\"}");
    String extendedId =
        originalRequest.headers().getFirst("webhook-id") + "." + epochSeconds + ".{\"comment\":\"";
    Request forgedRequest =
        IngestFixture.withBody(
            IngestFixture.withHeader(originalRequest, "webhook-id", extendedId),
            "forged\"}".getBytes(UTF_8));

    assertThat(fixture.sendRequest(originalRequest).status()).isEqualTo(200);
    assertThat(fixture.sendRequest(forgedRequest).status()).isEqualTo(401);
  }
}
