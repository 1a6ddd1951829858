package dev.belay.internal.provider.signature;

import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.internal.provider.request.ValueLocation;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the text that Amazon SNS signs: each field's name and value, on separate lines. Only
 * {@code Message} may contain a line break. Otherwise one signed text could be split into fields in
 * several ways, and a message of one topic could be presented as a message of another topic.
 */
final class SnsCanonicalizer {
  static final List<ValueLocation> SIGNED_FIELDS =
      Stream.of(
              "Message",
              "MessageId",
              "Subject",
              "SubscribeURL",
              "Timestamp",
              "Token",
              "TopicArn",
              "Type")
          .map(name -> ValueLocation.parse("/" + name))
          .toList();

  private static final Set<String> REQUIRED_NAMES =
      Set.of("Message", "MessageId", "Timestamp", "TopicArn", "Type");
  private static final Set<String> TYPES =
      Set.of("Notification", "SubscriptionConfirmation", "UnsubscribeConfirmation");

  private SnsCanonicalizer() {}

  /** Returns the signed text, or null if SNS cannot have sent these fields. */
  static @Nullable String buildSignedText(ParsedRequest request) {
    var text = new StringBuilder();
    for (ValueLocation field : SIGNED_FIELDS) {
      String name = field.name().substring(1);
      List<String> values = request.getValues(field);
      if (request.isJsonObjectOrArray(field)
          || (values.isEmpty() && REQUIRED_NAMES.contains(name))) {
        return null;
      }
      for (String value : values) {
        if (!isValid(name, value)) {
          return null;
        }
        text.append(name).append('\n').append(value).append('\n');
      }
    }
    return text.toString();
  }

  static String describeFormat() {
    return "It needs the fields %s, and its Type must be one of %s."
        .formatted(new TreeSet<>(REQUIRED_NAMES), new TreeSet<>(TYPES));
  }

  private static boolean isValid(String name, String value) {
    return switch (name) {
      case "Message" -> true;
      case "Type" -> TYPES.contains(value);
      default -> !value.contains("\n") && !value.contains("\r");
    };
  }
}
