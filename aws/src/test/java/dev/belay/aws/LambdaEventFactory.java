package dev.belay.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import software.amazon.awssdk.services.sqs.model.Message;
import tools.jackson.databind.json.JsonMapper;

/** Creates Lambda events in the JSON formats that AWS documents. */
final class LambdaEventFactory {
  static final String SECRET = "only-for-tests";

  private LambdaEventFactory() {}

  static byte[] createBody(String id, String key) {
    return toJson(new TreeMap<>(Map.of("id", id, "type", id, "key", key))).getBytes(UTF_8);
  }

  static String computeSignature(byte[] body) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
      return HexFormat.of().formatHex(mac.doFinal(body));
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  /** Payload format 1, with a text body. */
  static String createRestApiEvent(byte[] body) {
    return """
    {"resource":"/in/{source}","path":"/in/shop","httpMethod":"POST",
     "headers":{"X-Signature":"%1$s"},"multiValueHeaders":{"X-Signature":["%1$s"],"X-Twice":["a","b"]},
     "queryStringParameters":null,"multiValueQueryStringParameters":null,
     "requestContext":{"stage":"prod","identity":{"sourceIp":"192.0.2.1"}},"body":%2$s,"isBase64Encoded":false}
    """
        .formatted(computeSignature(body), toJson(new String(body, UTF_8)));
  }

  /** Payload format 2, with the body in base64. */
  static String createHttpApiEvent(byte[] body, String signature) {
    return """
    {"version":"2.0","routeKey":"ANY /in/{source}","rawPath":"/prod/in/shop","rawQueryString":"",
     "headers":{"x-signature":"%s"},
     "requestContext":{"http":{"method":"POST","sourceIp":"192.0.2.1"}},"body":"%s","isBase64Encoded":true}
    """
        .formatted(signature, Base64.getEncoder().encodeToString(body));
  }

  static String createHttpApiEvent(byte[] body) {
    return createHttpApiEvent(body, computeSignature(body));
  }

  static String createSqsEvent(String queueUrl, List<Message> messages) {
    return toJson(
        Map.of(
            "Records",
            messages.stream().map(message -> createSqsRecord(queueUrl, message)).toList()));
  }

  static String toJson(Object value) {
    return JsonMapper.shared().writeValueAsString(value);
  }

  private static Map<String, Object> createSqsRecord(String queueUrl, Message message) {
    var attributes = new HashMap<String, Object>();
    message
        .messageAttributes()
        .forEach((name, value) ->
            attributes.put(name, Map.of("stringValue", value.stringValue(), "dataType", "String")));
    return Map.of(
        "messageId",
        message.messageId(),
        "receiptHandle",
        message.receiptHandle(),
        "body",
        message.body(),
        "attributes",
        message.attributesAsStrings(),
        "messageAttributes",
        attributes,
        "eventSource",
        "aws:sqs",
        "eventSourceARN",
        LocalSqs.toArn(queueUrl));
  }
}
