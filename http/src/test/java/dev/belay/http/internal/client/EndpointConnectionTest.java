package dev.belay.http.internal.client;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.http.RawHttpSocket;
import dev.belay.internal.config.OutboundConfig;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.AttemptResult.Unreachable;
import io.netty.util.NetUtil;
import io.vertx.core.dns.AddressResolverOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * Tests the address policy and the socket limit for tenants' endpoints. Every host name here
 * resolves to loopback.
 */
class EndpointConnectionTest extends TransportTestBase {
  private final OutboundConfig loopbackAllowedConfig =
      createOutboundConfig(", sockets: 8", "127.0.0.1");

  private String getReceiverUrlWithHostName() {
    return "http://shop.test:" + receiver.getLocalPort();
  }

  private void stubResolvedAddresses(InetAddress... addresses) {
    transport = createTransport(_ -> CompletableFuture.completedFuture(List.of(addresses)));
  }

  private void assertNoConnectionReceived() throws IOException {
    receiver.setSoTimeout(1);
    assertThatThrownBy(receiver::accept).isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void hostResolvingToLoopbackIsBlockedByDefault() throws Exception {
    stubResolvedAddresses(NetUtil.LOCALHOST4);
    assertThat(
            assertResult(
                    sendToEndpoint(OutboundConfig.DEFAULT, "a", getReceiverUrlWithHostName()),
                    Unreachable.class)
                .cause())
        .contains("a loopback address")
        .doesNotContain("127.0.0.1");
    assertNoConnectionReceived();
  }

  @Test
  void onlyAllowedAddressesOfHostAreUsed() throws Exception {
    stubResolvedAddresses(NetUtil.LOCALHOST6, NetUtil.LOCALHOST4);
    var attempt = sendToEndpoint(loopbackAllowedConfig, "a", getReceiverUrlWithHostName());
    acceptAndRespond(OK_RESPONSE);
    assertAccepted(attempt);
  }

  @Test
  void eachConnectionResolvesOnceAndChecksThatAddress() throws Exception {
    var lookupResults =
        new ArrayDeque<InetAddress>(List.of(NetUtil.LOCALHOST4, NetUtil.LOCALHOST6));
    transport =
        createTransport(_ -> CompletableFuture.completedFuture(List.of(lookupResults.remove())));
    var firstAttempt = sendToEndpoint(loopbackAllowedConfig, "a", getReceiverUrlWithHostName());
    acceptAndRespond("HTTP/1.1 200 OK\nConnection: close\nContent-Length: 0\n\n");
    assertAccepted(firstAttempt);

    assertThat(
            assertResult(
                    sendToEndpoint(loopbackAllowedConfig, "a", getReceiverUrlWithHostName()),
                    Unreachable.class)
                .cause())
        .contains("a loopback address");
    assertNoConnectionReceived();
  }

  @Test
  void pooledConnectionIsClosedWhenItsAddressIsNoLongerAllowed() throws Exception {
    var firstAttempt = sendToEndpoint(loopbackAllowedConfig, "a", getReceiverUrl());
    RawHttpSocket pooledSocket = acceptAndRespond(OK_RESPONSE);
    assertAccepted(firstAttempt);
    assertResult(sendToEndpoint(OutboundConfig.DEFAULT, "a", getReceiverUrl()), Unreachable.class);
    assertThat(pooledSocket.awaitClose()).isZero();
  }

  @Test
  void socketLimitEvictsOnlyLeastRecentlyUsedEndpointConnection() throws Exception {
    var destinationAttempt = sendMessage();
    RawHttpSocket destinationSocket = acceptAndRespond(OK_RESPONSE);
    assertAccepted(destinationAttempt);
    var endpointSockets = new ArrayList<RawHttpSocket>();
    for (int i = 0; i < 9; i++) {
      var attempt = sendToEndpoint(loopbackAllowedConfig, "ep" + i, getReceiverUrl());
      endpointSockets.add(acceptAndRespond(OK_RESPONSE));
      assertAccepted(attempt);
    }
    assertThat(endpointSockets.get(0).awaitClose()).isZero();

    var secondAttempts =
        List.of(sendToEndpoint(loopbackAllowedConfig, "ep1", getReceiverUrl()), sendMessage());
    for (RawHttpSocket socket : List.of(endpointSockets.get(1), destinationSocket)) {
      socket.readMessage();
      socket.write(OK_RESPONSE);
    }
    assertAccepted(secondAttempts.get(0));
    assertAccepted(secondAttempts.get(1));
  }

  @Test
  void fanOutClosesTheConnectionsOfItsEarlierEndpoints() throws Exception {
    OutboundConfig config = createOutboundConfig("", "127.0.0.1");
    var sockets = new ArrayList<RawHttpSocket>();
    for (int i = 0; i <= 64; i++) {
      var attempt = sendToEndpoint(config, "ep" + i, getReceiverUrl());
      sockets.add(acceptAndRespond(OK_RESPONSE));
      assertAccepted(attempt);
    }
    assertThat(sockets.getFirst().awaitClose()).isZero();

    var _ = sendToEndpoint(config, "ep1", getReceiverUrl());
    assertThat(sockets.get(1).readMessage().startLine()).startsWith("POST /hook ");
  }

  @Test
  void pendingDnsLookupsDoNotBlockOtherLookups() throws Exception {
    var dnsServer = closeAfterTest(new FakeDnsServer("shop"));
    var options =
        new AddressResolverOptions()
            .addServer(dnsServer.getAddress())
            .setSearchDomains(List.of())
            .setQueryTimeout(60_000);
    transport = createTransport(new DnsResolver(network.getVertx(), () -> options));
    var pendingAttempts = new ArrayList<CompletableFuture<AttemptResult>>();
    for (int i = 0; i < 300; i++) {
      pendingAttempts.add(
          sendToEndpoint(loopbackAllowedConfig, "h" + i, "http://hangs" + i + ".test"));
      dnsServer.awaitQuery("hangs" + i);
    }

    var attempt = sendToEndpoint(loopbackAllowedConfig, "a", getReceiverUrlWithHostName());
    acceptAndRespond(OK_RESPONSE);
    assertAccepted(attempt);
    assertThat(pendingAttempts).noneMatch(CompletableFuture::isDone);
    clock.advance(ofSeconds(5));
    assertThat(assertResult(pendingAttempts.getFirst(), Unreachable.class).cause())
        .endsWith("while resolving the host name");
  }
}
