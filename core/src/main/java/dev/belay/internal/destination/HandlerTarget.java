package dev.belay.internal.destination;

import dev.belay.model.Handler;
import dev.belay.model.TransactionalHandler;
import dev.belay.spi.Target;

/** A destination that is Java code in this process. */
public sealed interface HandlerTarget extends Target {
  /** No configuration key has this name, so it cannot clash with a destination type. */
  String TYPE_NAME = "(handler)";

  record Plain(Handler handler) implements HandlerTarget {}

  /** A handler that runs in the transaction that marks its event as applied in the inbox. */
  record Transactional(TransactionalHandler handler) implements HandlerTarget {}

  @Override
  default String getTypeName() {
    return TYPE_NAME;
  }

  @Override
  default String describe() {
    return "a Java handler";
  }

  @Override
  default boolean runsInProcess() {
    return true;
  }
}
