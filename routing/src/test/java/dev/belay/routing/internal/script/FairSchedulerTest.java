package dev.belay.routing.internal.script;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.script.ScriptRejectedException;
import dev.belay.routing.internal.script.FairScheduler.TaskQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FairSchedulerTest {
  private final ThreadLocal<Long> cpuNanos = ThreadLocal.withInitial(() -> 0L);
  private FairScheduler scheduler = createScheduler(2);
  private final CompletableFuture<Boolean> release = new CompletableFuture<>();

  @AfterEach
  void releaseBlockedTasks() {
    release.complete(true);
  }

  @Test
  void oneQueueLeavesAThreadForOthers() throws Exception {
    TaskQueue blockedQueue = scheduler.createQueue();
    for (int index = 0; index < 10; index++) {
      var _ = submit(blockedQueue, release::join);
    }

    assertThat(submit(scheduler.createQueue(), Thread::currentThread).get(30, SECONDS).isDaemon())
        .isTrue();
  }

  @Test
  void slowQueuesTogetherLeaveAThreadForOthers() throws Exception {
    for (TaskQueue queue : List.of(createSlowQueue(), createSlowQueue(), createSlowQueue())) {
      var _ = submit(queue, release::join);
    }

    assertThat(submit(scheduler.createQueue(), () -> 1).get(30, SECONDS)).isEqualTo(1);
  }

  @Test
  void slowQueuesStayWithinTheirShareOfThreads() throws Exception {
    scheduler = createScheduler(4);
    TaskQueue blockedQueue = createSlowQueue();
    TaskQueue waitingQueue = createSlowQueue();
    var isReleased = new AtomicBoolean();
    var _ = submit(blockedQueue, release::join);
    var waitingTask = submit(waitingQueue, isReleased::get);
    assertThat(submit(scheduler.createQueue(), () -> 1).get(30, SECONDS)).isEqualTo(1);

    isReleased.set(true);
    release.complete(true);

    assertThat(waitingTask.get(30, SECONDS)).isTrue();
  }

  @Test
  void unprovenTaskGetsNoExtraThreadAfterAnotherExceededItsBudget() throws Exception {
    var isReleased = new AtomicBoolean();
    var _ = submit(createSlowQueue(), release::join);
    var _ =
        scheduler
            .createQueue()
            .submit(
                _ -> {
                  if (!isReleased.get()) {
                    throw new FairScheduler.BudgetExceededException();
                  }
                  return true;
                },
                () -> false,
                1);
    var unprovenTask = scheduler.createQueue().submit(_ -> isReleased.get(), () -> false, 1);
    for (int index = 0; index < 3; index++) {
      assertThat(submit(scheduler.createQueue(), () -> 1).get(30, SECONDS)).isEqualTo(1);
    }

    isReleased.set(true);
    release.complete(true);

    assertThat(unprovenTask.get(30, SECONDS)).isTrue();
  }

  @Test
  void queueIsNoLongerSlowAfterFastTasks() throws Exception {
    TaskQueue recoveredQueue = createSlowQueue();
    for (int index = 0; index < 10; index++) {
      submit(recoveredQueue, () -> 1).join();
    }
    var _ = submit(createSlowQueue(), release::join);

    assertThat(submit(recoveredQueue, () -> 1).get(30, SECONDS)).isEqualTo(1);
  }

  @Test
  void queuesRunInRoundRobinOrder() throws Exception {
    var start = new CompletableFuture<Boolean>();
    var _ = submit(scheduler.createQueue(), release::join);
    var _ = submit(scheduler.createQueue(), start::join);
    var order = new CopyOnWriteArrayList<String>();
    CompletableFuture<Boolean> lastTask = start;
    for (String name : List.of("a", "b")) {
      TaskQueue queue = scheduler.createQueue();
      for (int index = 0; index < 3; index++) {
        lastTask = submit(queue, () -> order.add(name));
      }
    }

    start.complete(true);
    lastTask.get(30, SECONDS);

    assertThat(order).containsExactly("a", "b", "a", "b", "a", "b");
  }

  @Test
  void cancelledTaskIsSkipped() throws Exception {
    TaskQueue queue = scheduler.createQueue();
    var hasRun = new AtomicBoolean();
    var _ = submit(queue, release::join);
    submit(queue, () -> hasRun.getAndSet(true)).cancel(false);

    release.complete(true);

    assertThat(submit(queue, hasRun::get).get(30, SECONDS)).isFalse();
  }

  @Test
  void taskThatExceedsItsBudgetRestartsWithALargerOne() {
    var budgets = new ArrayList<Long>();

    scheduler
        .createQueue()
        .submit(
            budget -> {
              budgets.add(budget.toMillis());
              if (budget.toMillis() < 1000) {
                throw new FairScheduler.BudgetExceededException();
              }
              return true;
            },
            () -> false,
            1)
        .join();

    assertThat(budgets).containsExactly(25L, 100L, 400L, 1600L);
  }

  @Test
  void provenQueueGoesBeforeUnprovenOnes() throws Exception {
    var start = new CompletableFuture<Boolean>();
    var _ = scheduler.createQueue().submit(_ -> release.join(), () -> false, 1);
    var _ = scheduler.createQueue().submit(_ -> start.join(), () -> false, 1);
    var order = new CopyOnWriteArrayList<String>();
    var unprovenTask = scheduler.createQueue().submit(_ -> order.add("unproven"), () -> false, 1);
    var _ = submit(scheduler.createQueue(), () -> order.add("proven"));

    start.complete(true);
    unprovenTask.get(30, SECONDS);

    assertThat(order).containsExactly("proven", "unproven");
  }

  @Test
  void excessTasksOfTheCostliestQueuesAreRejected() throws Exception {
    List<TaskQueue> slowQueues = Stream.generate(this::createSlowQueue).limit(15).toList();
    List<CompletableFuture<Boolean>> slowTasks =
        slowQueues.stream().map(queue -> submit(queue, release::join)).toList();

    var newTask = scheduler.createQueue().submit(_ -> 1, () -> false, 1);

    assertThat(newTask.get(30, SECONDS)).isEqualTo(1);
    // One runs, and ten wait.
    assertThat(slowTasks.subList(0, 11)).noneMatch(CompletableFuture::isDone);
    assertThat(slowTasks.subList(11, 15))
        .allMatch(task -> task.exceptionNow() instanceof ScriptRejectedException);
  }

  private FairScheduler createScheduler(int threadCount) {
    return new FairScheduler(
        "test-",
        threadCount,
        new FairScheduler.Limits(1, Duration.ofMillis(25), 10),
        cpuNanos::get);
  }

  private static <T> CompletableFuture<T> submit(TaskQueue queue, Supplier<T> work) {
    return queue.submit(_ -> work.get(), () -> true, 1);
  }

  private TaskQueue createSlowQueue() {
    TaskQueue queue = scheduler.createQueue();
    submit(
            queue,
            () -> {
              cpuNanos.set(cpuNanos.get() + Duration.ofSeconds(1).toNanos());
              return true;
            })
        .join();
    return queue;
  }
}
