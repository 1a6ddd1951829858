package dev.belay.cli.command;

/** Runs a task if a signal, such as Ctrl-C, stops the process before this hook is closed. */
record ShutdownHook(Thread thread) implements AutoCloseable {
  static ShutdownHook register(Runnable task) {
    var thread = new Thread(task, "belay-stop");
    Runtime.getRuntime().addShutdownHook(thread);
    return new ShutdownHook(thread);
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(thread);
    } catch (IllegalStateException _) {
      // A signal has already started the shutdown.
    }
  }
}
