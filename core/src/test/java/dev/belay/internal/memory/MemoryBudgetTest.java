package dev.belay.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final int MB = 1 << 20;

  private final AtomicLong clockMillis = new AtomicLong();
  private final MemoryBudget budget =
      new MemoryBudget(64 * MB, clockMillis::get, Runnable::run, _ -> {});
  private final List<String> rejectedNames = new ArrayList<>();
  private final List<String> grantedNames = new ArrayList<>();

  private MemoryReservation openReservation(String source, String name, int claimedBytes) {
    MemoryReservation reservation =
        budget.openReservation(source, MemoryBudget.MAX_WAIT_MILLIS, () -> rejectedNames.add(name));
    reservation.declareMaxBodyBytes(claimedBytes);
    return reservation;
  }

  private MemoryReservation reserveCompleteBody(String source, int bytes) {
    MemoryReservation reservation = openReservation(source, "complete", bytes);
    assertThat(reservation.tryReserveBody(bytes)).isTrue();
    reservation.completeBody(bytes);
    return reservation;
  }

  private MemoryReservation enqueueRequest(String source, String name, int bytes) {
    MemoryReservation reservation = openReservation(source, name, bytes);
    assertThat(reservation.tryReserveBody(1)).isFalse();
    var _ =
        reservation
            .awaitBody(bytes)
            .thenAccept(isGranted -> (isGranted ? grantedNames : rejectedNames).add(name));
    return reservation;
  }

  private void advanceClockAndSweep(long delayMillis) {
    clockMillis.addAndGet(delayMillis);
    budget.sweep();
  }

  @Test
  void partiallyReadBodiesNeverDeadlock() {
    for (int seed = 0; seed < 200; seed++) {
      var random = new Random(seed);
      var activeUploads = new ArrayList<MemoryReservation>();
      for (int i = 0; i < 40; i++) {
        activeUploads.add(
            openReservation("source" + random.nextInt(3), "any", (40 * MB) >> random.nextInt(10)));
      }
      var reservedBytes = new HashMap<MemoryReservation, Long>();
      int finishedCount = 0;
      while (!activeUploads.isEmpty()) {
        MemoryReservation reservation = activeUploads.remove(random.nextInt(activeUploads.size()));
        long chunkBytes = Math.min(reservation.getUnreservedBytes(), 1 + random.nextInt(4 * MB));
        long targetBytes = reservedBytes.merge(reservation, chunkBytes, Long::sum);
        if (chunkBytes == 0) {
          reservation.close();
          finishedCount++;
        } else if (reservation.tryReserveBody(targetBytes)) {
          activeUploads.add(reservation);
        } else {
          var _ = reservation.awaitBody(targetBytes).thenRun(() -> activeUploads.add(reservation));
        }
      }
      assertThat(finishedCount).as("seed %d", seed).isEqualTo(40);
    }
  }

  @Test
  void waitingLargeRequestIsOvertakenOnlyBySmallRequests() {
    MemoryReservation first = reserveCompleteBody("github", 25 * MB);
    enqueueRequest("github", "large", 25 * MB);
    enqueueRequest("github", "later", MB);
    reserveCompleteBody("github", 1000);
    assertThat(grantedNames).isEmpty();
    first.close();
    assertThat(grantedNames).containsExactly("large", "later");
  }

  @Test
  void sourceWithLeastMemoryIsGrantedFirst() {
    reserveCompleteBody("github", 30 * MB);
    MemoryReservation other = reserveCompleteBody("gitlab", 26 * MB);
    enqueueRequest("github", "heavy", 10 * MB);
    enqueueRequest("stripe", "light", 20 * MB);
    other.close();
    assertThat(grantedNames).containsExactly("light");
  }

  @Test
  void workingBytesOfAllSourcesShareOneLimitWithMargin() {
    MemoryReservation first = reserveCompleteBody("a", MB);
    MemoryReservation second = reserveCompleteBody("b", MB);
    assertThat(first.tryReserveWorkingBytes(48 * MB)).isTrue();
    assertThat(second.tryReserveWorkingBytes(48 * MB)).isFalse();
    var waitFuture = second.awaitWorkingBytes(48 * MB, 1000);
    assertThat(reserveCompleteBody("c", 1000).tryReserveWorkingBytes(5000)).isTrue();

    first.retain();
    first.close();
    assertThat(waitFuture).isNotDone();
    first.close();

    assertThat(waitFuture).isCompletedWithValue(true);
    assertThat(budget.getReservedBytes()).isEqualTo(49 * MB + 6000);
  }

  @Test
  void timedOutWaitUnblocksNextRequest() {
    reserveCompleteBody("github", 25 * MB);
    enqueueRequest("github", "large", 25 * MB);
    enqueueRequest("github", "later", MB);
    advanceClockAndSweep(MemoryBudget.MAX_WAIT_MILLIS - 1);
    assertThat(rejectedNames).isEmpty();
    advanceClockAndSweep(1);
    assertThat(rejectedNames).containsExactly("large");
    assertThat(grantedNames).containsExactly("later");
  }

  @Test
  void oneSourceCannotFillWaitQueue() {
    reserveCompleteBody("github", 40 * MB);
    for (int i = 0; i < 384; i++) {
      enqueueRequest("github", "many", MB);
    }
    assertThat(openReservation("github", "more", MB).awaitBody(MB)).isCompletedWithValue(false);
    enqueueRequest("stripe", "other", MB);
    assertThat(grantedNames).containsExactly("other");
  }

  @Test
  void slowUploadsAreEvictedOldestFirstAndOnlyAsNeeded() {
    for (int i = 0; i < 512; i++) {
      assertThat(openReservation("source" + i % 2, "slow" + i, MB / 8).tryReserveBody(MB / 8))
          .isTrue();
    }
    enqueueRequest("stripe", "fast", MB / 4);
    advanceClockAndSweep(MemoryBudget.EVICTION_DELAY_MILLIS);
    assertThat(rejectedNames).containsExactly("slow0", "slow1");
    assertThat(grantedNames).containsExactly("fast");
  }

  @Test
  void uploadAtMinimumRateIsNotEvicted() {
    MemoryReservation steadyUpload = openReservation("github", "steady", 25 * MB);
    assertThat(steadyUpload.tryReserveBody(20 * MB)).isTrue();
    enqueueRequest("github", "second", 25 * MB);
    for (int i = 0; i < 5; i++) {
      steadyUpload.recordProgress(MB);
      advanceClockAndSweep(500);
    }
    assertThat(rejectedNames).containsExactly("second");
  }

  @Test
  void sourceAtItsOwnLimitEvictsNoOtherSource() {
    assertThat(openReservation("stripe", "other", MB).tryReserveBody(MB)).isTrue();
    reserveCompleteBody("github", 39 * MB);
    enqueueRequest("github", "more", 2 * MB);
    advanceClockAndSweep(MemoryBudget.MAX_WAIT_MILLIS);
    assertThat(rejectedNames).containsExactly("more");
  }
}
