package dev.belay.internal.operations;

import dev.belay.internal.job.Job;
import dev.belay.internal.store.operations.BulkActionState;
import java.util.Collection;

/** The work of one kind of bulk action. {@link BulkActionJobs} selects the implementation. */
interface BulkActionStep {
  /**
   * Processes the items that follow the cursor of {@code action}, as {@link Job.Step#run}
   * specifies.
   */
  Collection<String> run(BulkActionState action, Job.Pacing pacing);
}
