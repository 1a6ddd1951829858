package dev.belay.internal.script;

/** A tenant's script was not run, because too many are waiting. The same run may succeed later. */
public final class ScriptRejectedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ScriptRejectedException() {
    super("Too many scripts are waiting to run. Try again in a few seconds.", null, false, false);
  }
}
