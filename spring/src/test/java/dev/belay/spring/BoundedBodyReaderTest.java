package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.ingest.MemoryBoundedIngress.EarlyRejection;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.memory.MemoryReservation;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BoundedBodyReaderTest {
  private static final int MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(8 * MB, () -> 0);

  private MemoryReservation openReservation() {
    return budget.openReservation("in", 0, null);
  }

  private byte[] readBody(BoundedBodyReader bodyReader, MemoryReservation reservation, int length)
      throws IOException, BoundedBodyReader.RejectedException {
    return bodyReader.read(
        new ByteArrayInputStream(new byte[length]), -1, 4 * MB, budget, reservation);
  }

  private void assertRejected(
      BoundedBodyReader bodyReader, int length, EarlyRejection expectedReason) {
    try (var reservation = openReservation()) {
      assertThatThrownBy(() -> readBody(bodyReader, reservation, length))
          .isInstanceOfSatisfying(
              BoundedBodyReader.RejectedException.class,
              exception -> assertThat(exception.reason).isEqualTo(expectedReason));
    }
  }

  @Test
  void whenMemoryIsLowLargeBodiesAreRejectedAndSmallOnesAreRead() throws Exception {
    var bodyReader = new BoundedBodyReader(() -> 0);
    try (var largeReservation = openReservation();
        var smallReservation = openReservation()) {
      assertThat(readBody(bodyReader, largeReservation, 4 * MB)).hasSize(4 * MB);
      assertRejected(bodyReader, MB, EarlyRejection.OVERLOADED);
      assertThat(readBody(bodyReader, smallReservation, 1024)).hasSize(1024);
      assertThat(budget.getReservedBytes()).isEqualTo(4 * MB + 1024);
    }
    assertThat(budget.getReservedBytes()).isZero();
  }

  @Test
  void bodyOverLimitIsRejected() {
    assertRejected(new BoundedBodyReader(() -> 0), 4 * MB + 1, EarlyRejection.TOO_LARGE);
  }

  @Test
  void containerReadTimeoutIsReportedAsTooSlow() {
    var stalledInput =
        new FilterInputStream(InputStream.nullInputStream()) {
          @Override
          public int read(byte[] buffer) throws IOException {
            throw new IOException(new SocketTimeoutException());
          }
        };
    try (var reservation = openReservation()) {
      assertThatThrownBy(
              () -> new BoundedBodyReader(() -> 0).read(stalledInput, -1, MB, budget, reservation))
          .isInstanceOfSatisfying(
              BoundedBodyReader.RejectedException.class,
              exception -> assertThat(exception.reason).isEqualTo(EarlyRejection.TOO_SLOW));
    }
  }

  @Test
  void slowBodyTimesOut() {
    var clock = new AtomicLong();
    assertRejected(
        new BoundedBodyReader(() -> clock.addAndGet(5_000)), MB, EarlyRejection.TOO_SLOW);
  }
}
