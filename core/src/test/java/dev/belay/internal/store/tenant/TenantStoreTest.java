package dev.belay.internal.store.tenant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.model.OperationException;
import dev.belay.model.sending.TenantSettings;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.VirtualScheduler;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TenantStoreTest {
  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void rejectionRollsBackOnlyItsOwnStatements(DatabaseKind databaseKind) {
    try (Database database = databaseKind.openDatabase()) {
      var writerTasks = new ArrayList<Runnable>();
      var eventStore =
          new EventStore(
              database,
              new VirtualScheduler().createLoop(() -> true),
              writerTasks::add,
              Runnable::run);
      TenantStore store = eventStore.createTenantStore();
      TenantRepository tenants = store.getTenantRepository();
      var rejection = OperationException.conflict("rejected");
      CompletableFuture<Boolean> acceptedWrite =
          eventStore
              .getContext()
              .writer()
              .submit(sql -> tenants.insert(sql, "accepted", TenantSettings.of("a")));
      CompletableFuture<Object> rejectedWrite =
          store.runTransactionAsync((sql, _) -> {
            tenants.insert(sql, "rejected", TenantSettings.of("b"));
            throw rejection;
          });

      writerTasks.removeFirst().run();

      assertThat(acceptedWrite).isCompletedWithValue(true);
      assertThatThrownBy(() -> Futures.await(rejectedWrite)).isSameAs(rejection);
      assertThat(tenants.find("accepted")).isPresent();
      assertThat(tenants.find("rejected")).isEmpty();
    }
  }
}
