package dev.belay.http.internal.client;

import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.Target;
import dev.belay.spi.Transport;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Delivers messages over HTTP/1.1. It uses Netty directly, because the Vert.x client tries only one
 * address of a host, treats a 102 as the final response, and cannot close a connection whose
 * receiver has stopped reading.
 */
public final class HttpTransport implements Transport {
  private final EventLoop nettyEventLoop;
  private final EventLoopScheduler loop;
  private final ExchangeRunner exchangeRunner;
  private final DeliverySender deliverySender;
  private @Nullable AuthenticatedSender authenticatedSender;

  public HttpTransport(EventLoop nettyEventLoop, EventLoopScheduler loop, Connector connector) {
    this.nettyEventLoop = nettyEventLoop;
    this.loop = loop;
    this.exchangeRunner = new ExchangeRunner(connector, loop);
    this.deliverySender = new DeliverySender(exchangeRunner, loop);
  }

  @Override
  public String getTypeName() {
    return HttpTarget.TYPE_NAME;
  }

  @Override
  public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
    var resultFuture = new CompletableFuture<AttemptResult>();
    if (nettyEventLoop.inEventLoop()) {
      startAttempt(destination, message, resultFuture);
    } else {
      try {
        loop.execute(() -> startAttempt(destination, message, resultFuture));
      } catch (RejectedExecutionException exception) {
        resultFuture.complete(new AttemptResult.Unreachable(ExchangeRunner.SHUTDOWN_MESSAGE));
      }
    }
    return resultFuture;
  }

  private void startAttempt(
      Destination destination, Message message, CompletableFuture<AttemptResult> resultFuture) {
    Target configuredTarget =
        destination.target() instanceof RewrittenHttpTarget rewritten
            ? rewritten.configuredTarget()
            : destination.target();
    if (exchangeRunner.isClosed()) {
      resultFuture.complete(new AttemptResult.Unreachable(ExchangeRunner.SHUTDOWN_MESSAGE));
    } else if (configuredTarget instanceof HttpReceiver http
        && (http.tls() != null || http.oauth2() != null)) {
      if (authenticatedSender == null) {
        authenticatedSender = new AuthenticatedSender(deliverySender, exchangeRunner, loop);
      }
      authenticatedSender.send(destination, http, message, resultFuture::complete);
    } else {
      deliverySender.send(
          destination,
          message,
          null,
          Headers.NONE,
          destination.timeout().toMillis(),
          resultFuture::complete);
    }
  }

  /**
   * Aborts the attempts in flight, whose timeouts would never fire once the event loop stops. Must
   * be called on the event loop.
   */
  public void close() {
    exchangeRunner.rejectNewExchanges();
    if (authenticatedSender != null) {
      authenticatedSender.abortWaitingAttempts();
    }
    exchangeRunner.abortExchanges();
  }
}
