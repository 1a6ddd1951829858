package dev.belay.internal.tenant;

import dev.belay.internal.job.Job;
import dev.belay.internal.job.JobRunner;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.tenant.ScheduledMessageRepository;
import dev.belay.internal.store.tenant.TenantDeadLetterRepository;
import dev.belay.internal.store.tenant.TenantStore;
import dev.belay.internal.store.tenant.TenantTaskRepository;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Creates the background tasks that continue erasures, replays and broadcasts, route scheduled
 * messages, and delete expired data.
 */
public final class TenantMaintenance {
  private static final int MAX_JOBS_PER_PASS = 8;
  private static final long EXPIRY_INTERVAL_MILLIS = 60_000;

  /** Longer than the other intervals, because each pass reads every dead letter. */
  private static final long MISSED_MESSAGE_EXPIRY_INTERVAL_MILLIS = 300_000;

  private static final long ORDERING_KEY_RELEASE_INITIAL_DELAY_MILLIS = 1_000;
  private static final long ORDERING_KEY_RELEASE_INTERVAL_MILLIS = 5_000;

  private TenantMaintenance() {}

  public static List<BackgroundTask> createTasks(SendingContext context, Broadcaster broadcaster) {
    TenantStore store = context.store();
    TenantDeadLetterRepository deadLetters = store.getDeadLetterRepository();
    var scheduledThrottle =
        new FanOutThrottle(
            store.getEndpointDeliverySearch()::countWaitingEndpoints, context.loop());
    return List.of(
        new JobRunner(
                "tenant-jobs",
                failedJobCount ->
                    Stream.of(
                            listDueJobs(
                                store.getTaskRepository(), MAX_JOBS_PER_PASS + failedJobCount)
                                .stream(),
                            broadcaster.findJob().stream(),
                            findScheduledJob(
                                store.getScheduledMessageRepository(), scheduledThrottle)
                                .stream())
                        .flatMap(jobs -> jobs)
                        .toList(),
                queueName -> context.dispatcher().sendSignal(Cluster.Signal.REFRESH, queueName),
                context.loop())
            .createBackgroundTask(),
        BackgroundTask.onLeaseHolder(
            "tenant-data-expiry",
            EXPIRY_INTERVAL_MILLIS,
            () ->
                store.getExpiredTokenCleaner().deleteExpired()
                        || store.getMessageEditor().eraseExpiredPayloads()
                        || store
                            .getSendingTaskRepository()
                            .deleteExpired(computeRetentionCutoff(context))
                    ? 0
                    : EXPIRY_INTERVAL_MILLIS),
        BackgroundTask.onLeaseHolder(
            "missed-message-expiry",
            EXPIRY_INTERVAL_MILLIS,
            () ->
                refreshQueues(
                        context,
                        deadLetters.discardExpiredMissedMessages(computeRetentionCutoff(context)))
                    ? 0
                    : MISSED_MESSAGE_EXPIRY_INTERVAL_MILLIS),
        BackgroundTask.onLeaseHolder(
            "endpoint-key-release",
            ORDERING_KEY_RELEASE_INITIAL_DELAY_MILLIS,
            () -> {
              if (context.config().get().deadLettersHoldKeys()) {
                return ORDERING_KEY_RELEASE_INTERVAL_MILLIS;
              }
              return refreshQueues(context, deadLetters.releaseOrderingKeys())
                  ? 0
                  : EXPIRY_INTERVAL_MILLIS;
            }));
  }

  /**
   * Returns the due erasures and replays as jobs. They have no rate limit: each step is bounded by
   * its own limits on messages, deliveries and bytes.
   */
  private static List<Job> listDueJobs(TenantTaskRepository tasks, int limit) {
    return tasks.listDueTasks(limit).stream()
        .map(
            task -> new Job(task.id(), task.dueAtMillis(), null, _ -> tasks.runNextStep(task.id())))
        .toList();
  }

  private static Optional<Job> findScheduledJob(
      ScheduledMessageRepository messages, FanOutThrottle throttle) {
    return messages.hasDueMessages()
        ? Optional.of(
            new Job(
                "scheduled-messages",
                throttle.computeDueAtMillis(),
                null,
                _ -> {
                  ScheduledMessageRepository.RoutedBatch batch =
                      messages.routeDueMessages(
                          MessageRouter::computeScheduledRoutes,
                          FanOutThrottle.MAX_TENANTS_PER_STEP);
                  throttle.recordStep(batch.seqs());
                  return batch.queueNames();
                }))
        : Optional.empty();
  }

  private static long computeRetentionCutoff(SendingContext context) {
    return context.loop().millis() - context.config().get().retention().toMillis();
  }

  /** Signals each queue to refresh, and returns whether {@code queueNames} is non-empty. */
  private static boolean refreshQueues(SendingContext context, Set<String> queueNames) {
    queueNames.forEach(queueName -> context.signalQueue(Cluster.Signal.REFRESH, queueName));
    return !queueNames.isEmpty();
  }
}
