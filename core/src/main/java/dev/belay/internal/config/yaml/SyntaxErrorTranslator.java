package dev.belay.internal.config.yaml;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Replaces the YAML parser's error messages, which quote the input and could therefore reveal
 * secrets.
 */
final class SyntaxErrorTranslator {
  /**
   * The advice for a parser error whose message contains {@code parserMessageFragment}.
   *
   * @param usesContextMark whether to report the line where the construct starts, instead of the
   *     line where parsing failed
   */
  private record Translation(
      String parserMessageFragment, boolean usesContextMark, String advice) {}

  private static final String ALIAS_ADVICE =
      "a value that starts with * or & is an alias or an anchor, and this one is not valid. Put it in quotes.";
  private static final String INDENTATION_ADVICE =
      "the line does not match the structure of the preceding lines. Check its indentation and any quotes.";
  private static final List<Translation> TRANSLATIONS =
      List.of(
          new Translation("(TAB)", false, "it has a tab. Indent with spaces."),
          new Translation("alias", false, ALIAS_ADVICE),
          new Translation("anchor", false, ALIAS_ADVICE),
          new Translation(
              "escape", false, "a backslash in double quotes starts an escape. Use single quotes."),
          new Translation("quoted scalar", true, "a quote opens here and is never closed."),
          new Translation(
              "flow sequence", true, "a [ opens here, and a comma or its ] is missing."),
          new Translation("flow mapping", true, "a { opens here, and a comma or its } is missing."),
          new Translation("simple key", true, "a key needs a colon and a space after it."),
          new Translation(
              "mapping values",
              false,
              "a colon is not allowed here. Check the indentation, put a space after the colon of the key above, or quote the value."),
          new Translation(
              "cannot start any token", false, "a value starts with a symbol. Put it in quotes."),
          new Translation("block mapping", false, INDENTATION_ADVICE),
          new Translation("block collection", false, INDENTATION_ADVICE));
  private static final Translation DEFAULT_TRANSLATION =
      new Translation(
          "", false, "check the indentation, and quote any value that starts with a symbol.");

  private static final Pattern NO_BREAK_SPACE = Pattern.compile("^[ -]*+(?:[\\w.-]++:? *+)?\u00A0");

  private SyntaxErrorTranslator() {}

  /**
   * Reports Markdown fences and no-break spaces from pasted text, for which the parser's error
   * would be misleading.
   */
  static void reportPasteArtifacts(String text, ParseContext context) {
    int lineNumber = 0;
    for (String line : text.lines().toList()) {
      lineNumber++;
      if (line.startsWith("```")) {
        context.reportError(lineNumber, "this is a Markdown fence, not YAML. Remove the line.");
      } else if (NO_BREAK_SPACE.matcher(line).find()) {
        context.reportError(
            lineNumber, "the line has a no-break space (U+00A0). Use ordinary spaces.");
      }
    }
  }

  static void reportSyntaxError(YamlEngineException exception, String text, ParseContext context) {
    if (exception instanceof MarkedYamlEngineException markedException) {
      String parserMessage = markedException.getContext() + " " + markedException.getProblem();
      Translation translation =
          TRANSLATIONS.stream()
              .filter(candidate -> parserMessage.contains(candidate.parserMessageFragment))
              .findFirst()
              .orElse(DEFAULT_TRANSLATION);
      Optional<Mark> mark =
          translation.usesContextMark
              ? markedException.getContextMark()
              : markedException.getProblemMark();
      context.reportError(
          mark.map(Mark::getLine).orElse(-1) + 1, "this is not valid YAML: " + translation.advice);
    } else if (exception instanceof ReaderException readerException) {
      int index = text.indexOf(readerException.getCodePoint());
      context.reportError(
          (int) text.substring(0, index + 1).lines().count(),
          "this is not valid YAML: it has the control character U+%04X. Remove it."
              .formatted(readerException.getCodePoint()));
    } else {
      context.reportError(0, "this is not valid YAML, or it is too large or has too many aliases.");
    }
  }
}
