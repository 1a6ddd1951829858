package dev.belay.internal.store.tenant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.VirtualScheduler;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TenantSearchTest {
  private static final List<String> NAMES =
      List.of("Acme Europe", "ACME Labs", "École Müller", "100% Apples", "a_b", "ПРИВЕТ", "İzmir");

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void searchMatchesWordsOfNameUidAndIdInAnyCase(DatabaseKind databaseKind) {
    try (Database database = databaseKind.openDatabase()) {
      var eventStore =
          new EventStore(
              database,
              new VirtualScheduler().createLoop(() -> true),
              Runnable::run,
              Runnable::run);
      TenantStore store = eventStore.createTenantStore();
      for (String name : NAMES) {
        int index = NAMES.indexOf(name);
        var settings = new TenantSettings(name, index == 0 ? null : "Org-" + index, null, Map.of());
        store.runTransaction(
            (sql, _) -> store.getTenantRepository().insert(sql, "app_" + index + "Xy", settings));
      }
      TenantSearch search = store.getTenantSearch();

      assertThat(searchNames(search, "acme")).containsExactly("ACME Labs", "Acme Europe");
      assertThat(searchNames(search, " europe\u00a0 ACM")).containsExactly("Acme Europe");
      assertThat(searchNames(search, "école MÜLLER")).containsExactly("École Müller");
      assertThat(searchNames(search, "Mu\u0308ller")).containsExactly("École Müller");
      assertThat(searchNames(search, "привет")).containsExactly("ПРИВЕТ");
      assertThat(searchNames(search, "İzmir")).containsExactly("İzmir");
      assertThat(searchNames(search, "%")).containsExactly("100% Apples");
      assertThat(searchNames(search, "_")).containsExactly("a_b");
      assertThat(searchNames(search, "app")).containsExactly("100% Apples");
      assertThat(searchNames(search, "org-1")).containsExactly("ACME Labs");
      assertThat(searchNames(search, "app_0X")).containsExactly("Acme Europe");
      assertThat(searchNames(search, "!'\\\0")).isEmpty();
      assertThat(searchNames(search, "")).hasSameSizeAs(NAMES);

      Page<Tenant> firstPage = search.search("acme", false, PageRequest.first(1));
      assertThat(search.search("acme", false, PageRequest.of(1, firstPage.next())).data())
          .extracting(Tenant::id)
          .containsExactly("app_0Xy");
      assertThatThrownBy(() -> searchNames(search, "x".repeat(257)))
          .hasMessageContaining("256 characters");
    }
  }

  private static List<String> searchNames(TenantSearch search, String text) {
    return search
        .search(text, false, PageRequest.first(10))
        .map(tenant -> tenant.settings().name())
        .data();
  }
}
