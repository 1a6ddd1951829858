package dev.belay.internal.store.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditEntry;
import dev.belay.internal.access.AuditFilter;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.model.LedgerException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.VirtualScheduler;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AuditLogTest {
  private static final Actor ACTOR = new Actor("key:100%_sure", "key_1", "10.0.0.1", true, true);

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void changeAndEntryCommitTogetherOrNotAtAll(DatabaseKind databaseKind) {
    try (Database database = databaseKind.openDatabase()) {
      EventStore store = createStore(database);
      var auditLog = new AuditLog(store.getContext());

      ACTOR.call(() -> Futures.await(store.getPauseRepository().pause("shop")));
      ACTOR.call(() -> Futures.await(store.getPauseRepository().pause("shop")));
      assertThat(auditLog.search(AuditFilter.ALL, PageRequest.first(10)).data())
          .extracting(
              AuditEntry::actor,
              AuditEntry::actorId,
              AuditEntry::action,
              AuditEntry::target,
              AuditEntry::peer)
          .containsExactly(
              tuple(ACTOR.name(), "key_1", "destination.pause", "destination:shop", "10.0.0.1"));

      store
          .getContext()
          .commit(sql -> sql.update("ALTER TABLE belay.audit_log RENAME TO unavailable_log"));
      assertThatThrownBy(() -> Futures.await(store.getPauseRepository().resume("shop")))
          .isInstanceOf(LedgerException.class);
      assertThat(store.getPauseRepository().readPausedDestinations()).containsExactly("shop");
      assertThat(auditLog.recordRead(AuditAction.BACKUP_READ, "/backup", null))
          .isCompletedWithValue(false);
    }
  }

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void searchMatchesLiteralSubstringsInPagesAndOldEntriesExpire(DatabaseKind databaseKind) {
    try (Database database = databaseKind.openDatabase()) {
      EventStore store = createStore(database);
      var auditLog = new AuditLog(store.getContext());
      for (int i = 0; i < 3; i++) {
        String target = "/events/evt_" + i;
        ACTOR.call(() -> auditLog.recordRead(AuditAction.BODY_READ, target, null).join());
      }
      new Actor("key:100 is sure", null, null, true, true)
          .call(() -> auditLog.recordRead(AuditAction.SECRET_READ, "/secret", null).join());

      var byActor = new AuditFilter("100%_SURE", null, null, null, null);
      Page<AuditEntry> firstPage = auditLog.search(byActor, PageRequest.first(2));
      assertThat(firstPage.data())
          .extracting(AuditEntry::target)
          .containsExactly("/events/evt_2", "/events/evt_1");
      assertThat(auditLog.search(byActor, PageRequest.of(2, firstPage.next())).data())
          .extracting(AuditEntry::target)
          .containsExactly("/events/evt_0");
      assertThat(
              auditLog
                  .search(
                      new AuditFilter("key_1", "body", " evt_1 ", null, null), PageRequest.first(9))
                  .data())
          .hasSize(1);

      Instant now = store.getContext().clock().instant();
      auditLog.deleteEntriesBefore(now);
      assertThat(auditLog.search(AuditFilter.ALL, PageRequest.first(9)).data()).hasSize(4);
      auditLog.deleteEntriesBefore(now.plusMillis(1));
      assertThat(auditLog.search(AuditFilter.ALL, PageRequest.first(9)).data()).isEmpty();
    }
  }

  private static EventStore createStore(Database database) {
    return new EventStore(
        database, new VirtualScheduler().createLoop(() -> true), Runnable::run, Runnable::run);
  }
}
