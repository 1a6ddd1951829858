package dev.belay.azure.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.function.Predicate;
import org.apache.qpid.proton.Proton;
import org.apache.qpid.proton.engine.Collector;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.Event;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Sasl;
import org.apache.qpid.proton.engine.Transport;

/** Transfers bytes between one client's socket and the Proton protocol engine. */
final class AmqpConnection implements Runnable {
  private final FakeNamespace namespace;
  private final Socket socket;
  private final LinkHandler linkHandler;
  private final Transport transport = Proton.transport();
  private final Connection connection = Proton.connection();
  private final Collector eventCollector = Proton.collector();
  private final Sasl sasl;

  AmqpConnection(FakeNamespace namespace, Socket socket) {
    this.namespace = namespace;
    this.socket = socket;
    this.linkHandler = new LinkHandler(namespace);
    transport.setMaxFrameSize(65_536);
    sasl = transport.sasl();
    sasl.server();
    sasl.setMechanisms("ANONYMOUS");
    connection.setContainer("test-service-bus");
    connection.collect(eventCollector);
    transport.bind(connection);
  }

  @Override
  public void run() {
    byte[] buffer = new byte[16_384];
    try {
      socket.setTcpNoDelay(true);
      for (int byteCount; (byteCount = socket.getInputStream().read(buffer)) >= 0; ) {
        processInput(buffer, byteCount);
      }
    } catch (IOException exception) {
      // A socket error is handled like a normal close.
    } finally {
      disconnect();
    }
  }

  void flush() {
    try {
      while (transport.pending() > 0) {
        byte[] bytes = new byte[transport.head().remaining()];
        transport.head().get(bytes);
        transport.pop(bytes.length);
        socket.getOutputStream().write(bytes);
      }
    } catch (IOException exception) {
      disconnect();
    }
  }

  void disconnect() {
    synchronized (namespace) {
      namespace.connections.remove(this);
      detachReceivers(link -> link.getSession().getConnection().equals(connection));
      try {
        socket.close();
      } catch (IOException exception) {
        throw new UncheckedIOException(exception);
      }
    }
  }

  private void processInput(byte[] bytes, int byteCount) {
    synchronized (namespace) {
      for (int offset = 0; offset < byteCount && !socket.isClosed() && transport.capacity() > 0; ) {
        int chunkLength = Math.min(byteCount - offset, transport.capacity());
        transport.tail().put(bytes, offset, chunkLength);
        transport.process();
        offset += chunkLength;
      }
      if (sasl.getOutcome() == Sasl.PN_SASL_NONE && sasl.getRemoteMechanisms().length > 0) {
        sasl.done(Sasl.PN_SASL_OK);
      }
      for (Event event; (event = eventCollector.peek()) != null; eventCollector.pop()) {
        handleEvent(event);
      }
      namespace.dispatchMessages();
    }
  }

  private void handleEvent(Event event) {
    switch (event.getType()) {
      case CONNECTION_REMOTE_OPEN -> connection.open();
      case CONNECTION_REMOTE_CLOSE -> connection.close();
      case SESSION_REMOTE_OPEN -> event.getSession().open();
      case SESSION_REMOTE_CLOSE -> {
        detachReceivers(link -> link.getSession().equals(event.getSession()));
        event.getSession().close();
      }
      case LINK_REMOTE_OPEN -> linkHandler.attachLink(event.getLink());
      case LINK_REMOTE_CLOSE, LINK_REMOTE_DETACH -> {
        detachReceivers(event.getLink()::equals);
        event.getLink().open();
        event.getLink().close();
      }
      case DELIVERY -> linkHandler.handleDelivery(event.getDelivery());
      default -> {}
    }
  }

  private void detachReceivers(Predicate<Link> linkFilter) {
    namespace.receivers.stream()
        .filter(receiver -> linkFilter.test(receiver.link))
        .forEach(ReceiverLink::detach);
  }
}
