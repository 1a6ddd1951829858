package dev.belay.internal.script;

import java.util.List;

/** A script is invalid, threw, or exceeded a limit. The message includes the line, if known. */
public final class ScriptException extends Exception {
  private static final long serialVersionUID = 1;

  private final transient List<String> logLines;

  private final boolean hasScriptText;

  public ScriptException(String message, List<String> logLines) {
    this(message, logLines, false);
  }

  public ScriptException(String message, List<String> logLines, boolean hasScriptText) {
    super(message, null, false, false);
    this.logLines = logLines;
    this.hasScriptText = hasScriptText;
  }

  /** Returns whether the message has text that the script computed. */
  public boolean hasScriptText() {
    return hasScriptText;
  }

  /** Returns the script's console output before the failure. */
  public List<String> getLogLines() {
    return logLines;
  }
}
