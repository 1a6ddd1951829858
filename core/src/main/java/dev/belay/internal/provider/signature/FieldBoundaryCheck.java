package dev.belay.internal.provider.signature;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.request.ValueTemplate;
import org.jspecify.annotations.Nullable;

/**
 * Detects a forged request that moves bytes from one signed field to the next. The concatenated
 * text is unchanged, so the signature would match although the sender never sent those values.
 *
 * @param freeText the only field that may contain the template's separators, or null if none is
 *     configured
 */
record FieldBoundaryCheck(ValueTemplate template, @Nullable ValueLocation freeText) {
  private static final ValueLocation BODY = ValueLocation.ofName("body");

  /**
   * Returns whether {@code value}, at {@code index} in the template, may include part of another
   * field.
   */
  boolean isAmbiguous(int index, byte[] value) {
    ValueLocation field = template.locations().get(index);
    if (field.equals(BODY) || field.equals(freeText)) {
      return false;
    }
    if (index < template.locations().indexOf(BODY)) {
      return !field.isInBody() && endsInsideJsonString(value);
    }
    return freeText != null && containsAdjacentSeparator(index, new String(value, UTF_8));
  }

  private boolean containsAdjacentSeparator(int index, String value) {
    return template.literals().subList(index, index + 2).stream()
        .anyMatch(separator -> !separator.isEmpty() && value.contains(separator));
  }

  /**
   * Returns whether {@code value} ends inside a JSON string. That indicates that an attacker moved
   * the start of the body into a header, up to a string that the attacker controls.
   */
  private static boolean endsInsideJsonString(byte[] value) {
    boolean insideJson = false;
    boolean insideString = false;
    for (int i = 0; i < value.length; i++) {
      insideJson |= value[i] == '{' || value[i] == '[';
      if (insideString && value[i] == '\\') {
        i++;
      } else if (insideJson && value[i] == '"') {
        insideString = !insideString;
      }
    }
    return insideString;
  }
}
