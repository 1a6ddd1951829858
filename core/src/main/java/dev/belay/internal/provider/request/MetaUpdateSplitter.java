package dev.belay.internal.provider.request;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Splits a Meta request, whose updates are nested as in {@code entry[].changes[].value.messages[]},
 * into bodies of the same structure with one update each. Every value keeps its exact bytes.
 */
final class MetaUpdateSplitter {
  /** The names of the members that hold updates, by nesting depth. */
  private static final List<Set<String>> CONTAINER_NAMES =
      List.of(
          Set.of("entry"),
          Set.of("changes", "messaging", "standby"),
          Set.of("value"),
          Set.of("messages", "statuses", "message_echoes", "calls", "user_preferences"));

  private static final int CHANGE_DEPTH = 2;
  private static final int VALUE_DEPTH = 3;
  private static final List<String> USER_ID_POINTERS =
      List.of(
          "/user_id",
          "/from_user_id",
          "/recipient_user_id",
          "/wa_id",
          "/from",
          "/recipient_id",
          "/to");
  private static final JsonPointerTrie USER_ID_TRIE =
      new JsonPointerTrie(USER_ID_POINTERS.stream().map(ValueLocation::parse));

  /**
   * A member of a JSON object.
   *
   * @param start the offset of its name
   * @param children its array's elements, or its object value; empty unless it is a container
   */
  private record Member(String name, int start, ByteRange value, List<ByteRange> children) {}

  private MetaUpdateSplitter() {}

  /** Returns one body for each update, or null if there is only one or {@code json} is invalid. */
  static @Nullable List<byte[]> splitUpdates(byte[] json) {
    try {
      List<byte[]> bodies = splitObject(json, 0);
      return bodies.size() > 1 ? bodies : null;
    } catch (JacksonException exception) {
      return null;
    }
  }

  /**
   * Returns one copy of {@code object} for each of its updates. Returns {@code object} unchanged if
   * it has at most one update, or if a split would exceed a limit.
   */
  private static List<byte[]> splitObject(byte[] object, int depth) {
    if (depth == CONTAINER_NAMES.size()) {
      return List.of(object);
    }
    List<Member> members = readMembers(object, depth);
    Map<String, byte[]> contacts = indexContacts(object, members);
    var bodies = new ArrayList<byte[]>();
    for (Member container : members) {
      for (ByteRange child : isContacts(container) ? List.<ByteRange>of() : container.children()) {
        for (byte[] update : splitObject(child.copyFrom(object), depth + 1)) {
          byte[] body =
              copyObjectWithOneUpdate(
                  object, members, container, update, findContact(update, contacts));
          if (bodies.size() == JsonBatch.MAX_ITEMS
              || body.length - update.length > JsonBatch.MAX_ENVELOPE_BYTES) {
            return List.of(object);
          }
          bodies.add(body);
        }
      }
    }
    return bodies.size() > 1 ? List.copyOf(bodies) : List.of(object);
  }

  /**
   * Returns the members of {@code json}, or an empty list unless it is one UTF-8 object within the
   * limits.
   */
  private static List<Member> readMembers(byte[] json, int depth) {
    var members = new ArrayList<Member>();
    try (JsonParser parser = JsonStreams.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT
          || JsonStreams.getTokenStartOffset(parser) < 0) {
        return List.of();
      }
      int nodeCount = 0;
      while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
        String name = parser.currentName();
        int start = JsonStreams.getTokenStartOffset(parser);
        JsonToken token = parser.nextToken();
        int valueStart = JsonStreams.getTokenStartOffset(parser);
        boolean isContainer =
            CONTAINER_NAMES.get(depth).contains(name)
                || (depth == VALUE_DEPTH && name.equals("contacts"));
        var children = new ArrayList<ByteRange>();
        if (isContainer && depth == CHANGE_DEPTH && token == JsonToken.START_OBJECT) {
          children.add(new ByteRange(valueStart, JsonStreams.readValueEndOffset(parser)));
        } else if (isContainer && depth != CHANGE_DEPTH && token == JsonToken.START_ARRAY) {
          while (parser.nextToken() != JsonToken.END_ARRAY
              && ++nodeCount <= 2 * JsonBatch.MAX_ITEMS) {
            children.add(
                new ByteRange(
                    JsonStreams.getTokenStartOffset(parser),
                    JsonStreams.readValueEndOffset(parser)));
          }
        }
        if (++nodeCount > 2 * JsonBatch.MAX_ITEMS) {
          return List.of();
        }
        members.add(
            new Member(
                name,
                start,
                new ByteRange(valueStart, JsonStreams.readValueEndOffset(parser)),
                children));
      }
      return parser.nextToken() == null ? List.copyOf(members) : List.of();
    }
  }

  /**
   * Returns {@code object} with {@code update} as the only child of {@code container}, and no other
   * updates.
   */
  private static byte[] copyObjectWithOneUpdate(
      byte[] object,
      List<Member> members,
      Member container,
      byte[] update,
      byte @Nullable [] contact) {
    var output = new ByteArrayOutputStream();
    for (Member member : members) {
      boolean isSelected = member.start() == container.start();
      if (!isSelected && !member.children().isEmpty() && !isContacts(member)) {
        continue;
      }
      output.write(output.size() == 0 ? '{' : ',');
      byte[] replacement = isSelected ? update : isContacts(member) ? contact : null;
      if (replacement == null) {
        output.write(object, member.start(), member.value().end() - member.start());
      } else {
        int suffixStart = member.children().getLast().end();
        output.write(object, member.start(), member.children().getFirst().start() - member.start());
        output.writeBytes(replacement);
        output.write(object, suffixStart, member.value().end() - suffixStart);
      }
    }
    output.write('}');
    return output.toByteArray();
  }

  private static boolean isContacts(Member member) {
    return member.name().equals("contacts") && !member.children().isEmpty();
  }

  /**
   * Returns the contacts by user id. Applications read {@code contacts[0]}, so each update keeps
   * only its own user's contact.
   */
  private static Map<String, byte[]> indexContacts(byte[] object, List<Member> members) {
    var contacts = new HashMap<String, byte[]>();
    for (Member member : members) {
      for (ByteRange range : isContacts(member) ? member.children() : List.<ByteRange>of()) {
        byte[] contact = range.copyFrom(object);
        readUserIds(contact).forEach(id -> contacts.putIfAbsent(id, contact));
      }
    }
    return contacts;
  }

  private static byte @Nullable [] findContact(byte[] update, Map<String, byte[]> contacts) {
    return contacts.isEmpty()
        ? null
        : readUserIds(update).map(contacts::get).filter(Objects::nonNull).findFirst().orElse(null);
  }

  private static Stream<String> readUserIds(byte[] json) {
    Map<String, JsonPointerTrie.LocatedValue> values = USER_ID_TRIE.scan(json).values();
    return USER_ID_POINTERS.stream()
        .map(values::get)
        .filter(Objects::nonNull)
        .map(JsonPointerTrie.LocatedValue::text)
        .filter(Objects::nonNull);
  }
}
