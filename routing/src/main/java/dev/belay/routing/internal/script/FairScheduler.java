package dev.belay.routing.internal.script;

import dev.belay.internal.script.ScriptRejectedException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares threads among the queues of untrusted tasks, which cannot be preempted but can be
 * restarted.
 *
 * <ul>
 *   <li>A queue is <em>fast</em> while its tasks are short and its next task is proven. Fast queues
 *       take turns, and go before the others.
 *   <li>The others get equal processor time. Neither a single queue nor all slow queues together
 *       can occupy every thread, and the fast ones cannot while another waits.
 *   <li>A task gets a budget of four times its queue's average. If it exceeds that, it is restarted
 *       with a larger one.
 *   <li>An unproven task has a small budget, so it may use one thread beyond the slow queues'
 *       share, unless the previous one exceeded its budget.
 * </ul>
 */
final class FairScheduler {
  /** A queue is slow while the moving average of its tasks' CPU time is at least this. */
  private static final long SLOW_TASK_NANOS = Duration.ofMillis(25).toNanos();

  /** The least cost by which a queue that is not fast is ranked. */
  private static final long MIN_COST_NANOS = Duration.ofMillis(5).toNanos();

  private static final int BUDGET_FACTOR = 4;

  /** A waiting queue is overtaken by cheaper ones for at most this multiple of its own cost. */
  private static final int DEADLINE_FACTOR = 128;

  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  /** Enough that the guest's own stack normally overflows first. */
  private static final int THREAD_STACK_BYTES = 8 << 20;

  /**
   * The limits of a scheduler.
   *
   * @param maxSlowThreadCount the threads that slow queues may occupy, if that leaves one free
   * @param minBudget the budget of a task whose queue has no history
   * @param maxWaitingWeight the total weight of the waiting tasks in queues that are not fast, and
   *     of those in one fast queue. Above it, the costliest queue's newest task is rejected.
   */
  record Limits(int maxSlowThreadCount, Duration minBudget, int maxWaitingWeight) {
    static final Limits NONE = new Limits(Integer.MAX_VALUE, Duration.ofDays(1), Integer.MAX_VALUE);
  }

  /** Work that has no effect if it is abandoned. */
  interface Work<T> {
    /** Throws {@link BudgetExceededException} if it needs more CPU time than {@code budget}. */
    T run(Duration budget) throws Exception;
  }

  static final class BudgetExceededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    BudgetExceededException() {
      super(null, null, false, false);
    }
  }

  private record Task<T>(
      Work<T> work, BooleanSupplier isProven, int weight, CompletableFuture<T> future) {}

  private final int threadCount;
  private final Limits limits;
  private final LongSupplier cpuClockNanos;
  private final ThreadPoolExecutor executor;

  // The queues that have waiting tasks. These are guarded by this, like all mutable state.
  private final SequencedSet<TaskQueue> fastQueues = new LinkedHashSet<>();
  private final SequencedSet<TaskQueue> otherQueues = new LinkedHashSet<>();

  private int runningCount;
  private int fastRunningCount;
  private int slowRunningCount;

  /** Whether the last task to end, of those that are not fast, turned its queue slow. */
  private boolean lastQueueTurnedSlow;

  /** The CPU time that the queues that are not fast have used. */
  private long virtualTimeNanos;

  /** {@code cpuClockNanos} is first read on a thread before its first task. */
  FairScheduler(String threadName, int threadCount, Limits limits, LongSupplier cpuClockNanos) {
    this.threadCount = threadCount;
    this.limits = limits;
    this.cpuClockNanos = cpuClockNanos;
    executor =
        new ThreadPoolExecutor(
            threadCount,
            threadCount,
            IDLE_TIMEOUT.toSeconds(),
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform()
                .name(threadName, 1)
                .daemon()
                .stackSize(THREAD_STACK_BYTES)
                .factory());
    executor.allowCoreThreadTimeOut(true);
  }

  TaskQueue createQueue() {
    return new TaskQueue();
  }

  /**
   * Changes {@code queue}, starts what can start, and then fails the tasks that are over the limit.
   */
  private void updateQueue(TaskQueue queue, Runnable change) {
    List<Task<?>> rejectedTasks;
    synchronized (this) {
      change.run();
      classifyQueue(queue);
      startTasks();
      rejectedTasks = removeExcessTasks(queue);
    }
    rejectedTasks.forEach(
        task -> task.future().completeExceptionally(new ScriptRejectedException()));
  }

  /** Keeps the position of a queue that stays in its set. */
  private void classifyQueue(TaskQueue queue) {
    boolean isFast = queue.isFast();
    if (isFast) {
      fastQueues.add(queue);
    } else {
      fastQueues.remove(queue);
    }
    if (isFast || queue.tasks.isEmpty()) {
      otherQueues.remove(queue);
    } else if (otherQueues.add(queue)) {
      queue.waitingSinceNanos = virtualTimeNanos;
    }
  }

  private List<Task<?>> removeExcessTasks(TaskQueue changedQueue) {
    var removedTasks = new ArrayList<Task<?>>();
    while (changedQueue.tasks.size() > 1
        && changedQueue.waitingWeight > limits.maxWaitingWeight()) {
      removedTasks.add(changedQueue.removeTask(false));
    }
    while (otherQueues.size() > 1
        && otherQueues.stream().mapToLong(queue -> queue.waitingWeight).sum()
            > limits.maxWaitingWeight()) {
      // Of equal queues, this is the one that has waited least.
      TaskQueue costliestQueue =
          Collections.max(
              otherQueues.reversed(),
              Comparator.comparingLong(queue -> queue.getCostNanos() * queue.waitingWeight));
      removedTasks.add(costliestQueue.removeTask(false));
      classifyQueue(costliestQueue);
    }
    return removedTasks;
  }

  private void startTasks() {
    while (runningCount < threadCount) {
      TaskQueue queue = findNextQueue();
      if (queue == null) {
        return;
      }
      boolean isFast = fastQueues.remove(queue);
      boolean isSlow = queue.isSlow();
      otherQueues.remove(queue);
      Task<?> task = queue.removeTask(true);
      classifyQueue(queue);
      addRunningCount(queue, isFast, isSlow, 1);
      Duration budget =
          Duration.ofNanos(
              Math.max(limits.minBudget().toNanos(), BUDGET_FACTOR * queue.averageCpuNanos));
      executor.execute(() -> runTask(queue, task, budget, isFast, isSlow));
    }
  }

  private @Nullable TaskQueue findNextQueue() {
    TaskQueue fastQueue =
        fastQueues.stream()
            .filter(queue -> queue.runningCount < threadCount - 1)
            .findFirst()
            .orElse(null);
    if (fastQueue != null && fastRunningCount < threadCount - 1) {
      return fastQueue;
    }
    int maxSlowCount = Math.min(limits.maxSlowThreadCount(), threadCount - 1);
    if (runningCount - fastRunningCount >= maxSlowCount + (lastQueueTurnedSlow ? 0 : 1)) {
      return fastQueue;
    }
    return otherQueues.stream()
        .filter(queue ->
            queue.runningCount < threadCount - 1
                && !(queue.isSlow() && slowRunningCount >= maxSlowCount))
        .min(
            Comparator.comparingLong(
                queue -> queue.waitingSinceNanos + DEADLINE_FACTOR * queue.getCostNanos()))
        .orElse(fastQueue);
  }

  private <T> void runTask(
      TaskQueue queue, Task<T> task, Duration budget, boolean isFast, boolean isSlow) {
    long startNanos = cpuClockNanos.getAsLong();
    Runnable completion = callTask(task, budget);
    long cpuNanos = cpuClockNanos.getAsLong() - startNanos;
    updateQueue(
        queue,
        () -> {
          addRunningCount(queue, isFast, isSlow, -1);
          if (!isFast) {
            virtualTimeNanos += cpuNanos;
            lastQueueTurnedSlow = !isSlow && completion == null;
          }
          // Queues that started to wait during this task go first.
          fastQueues.remove(queue);
          if (completion == null) {
            queue.averageCpuNanos = Math.max(queue.averageCpuNanos, budget.toNanos());
            queue.addTask(task, true);
          } else {
            queue.averageCpuNanos += (cpuNanos - queue.averageCpuNanos) / 2;
          }
        });
    if (completion != null) {
      completion.run();
    }
  }

  /** Returns the action that completes the task's future, or null if it exceeded {@code budget}. */
  private static <T> @Nullable Runnable callTask(Task<T> task, Duration budget) {
    if (task.future().isDone()) {
      return () -> {};
    }
    try {
      T result = task.work().run(budget);
      return () -> task.future().complete(result);
    } catch (BudgetExceededException _) {
      return null;
    } catch (Throwable failure) {
      return () -> task.future().completeExceptionally(failure);
    }
  }

  private void addRunningCount(TaskQueue queue, boolean isFast, boolean isSlow, int delta) {
    queue.runningCount += delta;
    runningCount += delta;
    fastRunningCount += isFast ? delta : 0;
    slowRunningCount += isSlow ? delta : 0;
  }

  /** The tasks of one script or one tenant, which start in the order of their submission. */
  final class TaskQueue {
    private final ArrayDeque<Task<?>> tasks = new ArrayDeque<>(1);
    private long waitingWeight;
    private int runningCount;
    private long averageCpuNanos;
    private long waitingSinceNanos;

    /**
     * Queues {@code work}. It is not run if the future is cancelled before its turn.
     *
     * @param isProven whether the same code has ever run to its end
     * @param weight the task's share of {@link Limits#maxWaitingWeight}
     */
    <T> CompletableFuture<T> submit(Work<T> work, BooleanSupplier isProven, int weight) {
      var task = new Task<T>(work, isProven, weight, new CompletableFuture<>());
      updateQueue(this, () -> addTask(task, false));
      return task.future();
    }

    private void addTask(Task<?> task, boolean isFirst) {
      waitingWeight += task.weight();
      if (isFirst) {
        tasks.addFirst(task);
      } else {
        tasks.addLast(task);
      }
    }

    private Task<?> removeTask(boolean isFirst) {
      Task<?> task = isFirst ? tasks.removeFirst() : tasks.removeLast();
      waitingWeight -= task.weight();
      return task;
    }

    private boolean isSlow() {
      return averageCpuNanos >= SLOW_TASK_NANOS;
    }

    private boolean isFast() {
      return !tasks.isEmpty() && !isSlow() && tasks.getFirst().isProven().getAsBoolean();
    }

    private long getCostNanos() {
      return Math.max(MIN_COST_NANOS, averageCpuNanos);
    }
  }
}
