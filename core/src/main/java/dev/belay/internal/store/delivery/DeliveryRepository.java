package dev.belay.internal.store.delivery;

import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.jdbc.BatchOperation;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.QueueId;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Claims open deliveries and records their results for the dispatcher. No method blocks. A claim
 * runs after all other operations in its commit, and its future completes after theirs.
 */
public final class DeliveryRepository {

  private record LeasedItem<T>(T item, Lease lease) {}

  private record ClaimRequest(ClaimParameters parameters, JobLoader loader) {}

  private final GroupCommitWriter writer;

  private final InstantSource clock;
  private final DeadLetterRepository deadLetterRepository;
  private final RecordResultsOperation recordResultsOperation = new RecordResultsOperation();
  private final ClaimOperation claimOperation = new ClaimOperation();

  public DeliveryRepository(StoreContext store, DeadLetterRepository deadLetterRepository) {
    this.writer = store.writer();
    this.clock = store.clock();
    this.deadLetterRepository = deadLetterRepository;
  }

  /**
   * Claims the next jobs of a queue, or none if {@code lease} is lost. {@code loader} holds the
   * jobs' memory.
   */
  public CompletableFuture<ClaimParameters.Result> claimJobs(
      ClaimParameters parameters, JobLoader loader, Lease lease) {
    var request = new LeasedItem<>(new ClaimRequest(parameters, loader), lease);
    return loader.retryOnCorruption(() -> writer.submit(claimOperation, request, 0));
  }

  /** Completes with false, and writes nothing, if {@code lease} is lost or the event is deleted. */
  public CompletableFuture<Boolean> recordResult(DeliveryResult result, Lease lease) {
    return writer.submit(recordResultsOperation, new LeasedItem<>(result, lease), 0);
  }

  private static Set<Lease> lockValidLeases(SqlConnection sql, List<? extends LeasedItem<?>> items)
      throws SQLException {
    return Lease.lockValidLeases(
        sql, items.stream().map(leasedItem -> leasedItem.lease()).toList());
  }

  private final class RecordResultsOperation
      implements BatchOperation<LeasedItem<DeliveryResult>, Boolean> {
    @Override
    public Stage getStage() {
      return Stage.RECORD_RESULTS;
    }

    @Override
    public List<Boolean> execute(SqlConnection sql, List<LeasedItem<DeliveryResult>> leasedResults)
        throws SQLException {
      Set<Lease> validLeases = lockValidLeases(sql, leasedResults);
      var batch = new DeliveryResultBatch(clock.millis());
      for (LeasedItem<DeliveryResult> leasedResult : leasedResults) {
        if (validLeases.contains(leasedResult.lease())) {
          batch.add(leasedResult.item());
        }
      }
      batch.write(sql);
      var appliedFlags = new ArrayList<Boolean>(leasedResults.size());
      var endpointResults = new ArrayList<DeliveryResult>();
      for (LeasedItem<DeliveryResult> leasedResult : leasedResults) {
        DeliveryJob job = leasedResult.item().job();
        boolean isApplied =
            validLeases.contains(leasedResult.lease())
                && !batch.isDeliveryMissing(leasedResult.item());
        appliedFlags.add(isApplied);
        if (isApplied && new QueueId(job.destination()).isEndpoint()) {
          endpointResults.add(leasedResult.item());
        }
      }
      deadLetterRepository.getListener().onResults(sql, endpointResults);
      return appliedFlags;
    }
  }

  private final class ClaimOperation
      implements BatchOperation<LeasedItem<ClaimRequest>, ClaimParameters.Result> {
    @Override
    public Stage getStage() {
      return Stage.CLAIM;
    }

    @Override
    public List<ClaimParameters.Result> execute(
        SqlConnection sql, List<LeasedItem<ClaimRequest>> requests) throws SQLException {
      Set<Lease> validLeases = lockValidLeases(sql, requests);
      var results = new ArrayList<ClaimParameters.Result>(requests.size());
      for (LeasedItem<ClaimRequest> request : requests) {
        results.add(
            validLeases.contains(request.lease())
                ? ClaimQuery.execute(
                    sql, request.item().parameters(), request.item().loader(), clock.millis())
                : new ClaimParameters.Result(List.of(), false, false, Long.MAX_VALUE));
      }
      return results;
    }
  }
}
