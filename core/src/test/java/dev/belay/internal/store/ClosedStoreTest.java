package dev.belay.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.LedgerException;
import dev.belay.testing.InMemoryDatabase;
import dev.belay.testing.VirtualScheduler;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

/** An event loop can outlive the store's thread pools, so its callbacks may use a closed store. */
class ClosedStoreTest {
  @Test
  void readAndWriteReturnFailedFuturesInsteadOfThrowing() {
    ExecutorService closedExecutor = Executors.newSingleThreadExecutor();
    closedExecutor.shutdown();
    try (var database = new InMemoryDatabase()) {
      StoreContext store =
          new EventStore(
                  database,
                  new VirtualScheduler().createLoop(() -> true),
                  closedExecutor,
                  closedExecutor)
              .getContext();
      SqlCallback<Long> query = sql -> sql.queryLong("SELECT 1");

      assertThat(List.of(store.reader().readAsync(query), store.writer().submit(query)))
          .allSatisfy(future ->
              assertThat(future.exceptionNow())
                  .isInstanceOf(LedgerException.class)
                  .hasMessage("the database is closed"));
    }
  }
}
