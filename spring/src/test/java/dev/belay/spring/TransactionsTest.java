package dev.belay.spring;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.inbox.Publication;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantSettings;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {
  private static final List<String> DELIVERED_BODIES = new CopyOnWriteArrayList<>();

  // With auto-commit off, a write that no transaction commits is silently lost.
  private final ConfigurableApplicationContext app =
      TestApplications.startMinimal(
          TestHandlers.class, "spring.datasource.hikari.auto-commit=false");
  private final WebhookOutbox outbox = app.getBean(WebhookOutbox.class);
  private final TransactionTemplate transactionTemplate = app.getBean(TransactionTemplate.class);

  record TestHandlers(WebhookOutbox outbox) {
    @WebhookHandler("app")
    void handle(String body) {
      DELIVERED_BODIES.add(body);
    }

    @TransactionalEventListener
    void publishAfterCommit(Publication publication) {
      outbox.publish(publication);
    }
  }

  @AfterEach
  void stopApplication() {
    app.close();
    DELIVERED_BODIES.clear();
  }

  private static Publication createPublication(String text) {
    return Publication.of("t", text.getBytes(UTF_8), "text/plain").to("app");
  }

  @Test
  void outboxDeliversOnlyCommittedPublications() {
    transactionTemplate.executeWithoutResult(status -> {
      outbox.publish(createPublication("rolled back"));
      status.setRollbackOnly();
    });
    transactionTemplate.executeWithoutResult(_ -> outbox.publish(createPublication("committed")));
    transactionTemplate.executeWithoutResult(
        _ -> app.publishEvent(createPublication("after the commit")));
    outbox.publish(createPublication("alone"));

    assertThat(
            app.getBean(Belay.class)
                .operations()
                .searchEvents(SearchFilter.ANY, PageRequest.first(10))
                .data())
        .hasSize(3);
    waitUntilAsserted(() ->
        assertThat(DELIVERED_BODIES)
            .containsExactlyInAnyOrder("committed", "after the commit", "alone"));
  }

  @Test
  void publicationFromAfterCommitCallbackIsStored() {
    transactionTemplate.executeWithoutResult(_ ->
        TransactionSynchronizationManager.registerSynchronization(
            new TransactionSynchronization() {
              @Override
              public void afterCommit() {
                outbox.publish(createPublication("late"));
              }
            }));

    assertThat(
            app.getBean(Belay.class)
                .operations()
                .searchEvents(SearchFilter.ANY, PageRequest.first(10))
                .data())
        .hasSize(1);
  }

  @Test
  void tenantMessageIsStoredOnlyIfTransactionCommits() {
    app.getBean(Belay.class)
        .sending()
        .getTenantService()
        .getOrCreateTenant(TenantSettings.of("acme"));
    transactionTemplate.executeWithoutResult(status -> {
      outbox.publish("acme", NewMessage.json("rolled.back", "{}"));
      status.setRollbackOnly();
    });
    transactionTemplate.executeWithoutResult(
        _ -> outbox.publish("acme", NewMessage.json("committed", "{}")));

    assertThat(
            app.getBean(JdbcTemplate.class)
                .queryForList("SELECT type FROM belay.events", String.class))
        .containsExactly("committed");
  }

  @Test
  void transactionCommitsAfterRejectedMessageIsCaught() {
    app.getBean(Belay.class)
        .sending()
        .getTenantService()
        .getOrCreateTenant(TenantSettings.of("acme"));

    transactionTemplate.executeWithoutResult(_ -> {
      outbox.publish("acme", NewMessage.json("created", "{}").eventId("invoice-1"));
      assertThatThrownBy(
              () -> outbox.publish("acme", NewMessage.json("paid", "{}").eventId("invoice-1")))
          .isInstanceOf(OperationException.class);
    });

    assertThat(
            app.getBean(JdbcTemplate.class)
                .queryForList("SELECT type FROM belay.events", String.class))
        .containsExactly("created");
  }

  @Test
  void inboxAppliesEventOnceAndAllowsRetryAfterFailure() {
    WebhookInbox inbox = app.getBean(WebhookInbox.class);
    Runnable write =
        () -> app.getBean(JdbcTemplate.class).update("INSERT INTO effects VALUES ('x')");
    Runnable writeAndFail =
        () -> {
          write.run();
          throw new IllegalStateException("late");
        };
    assertThatThrownBy(() -> inbox.once("billing", "e1", writeAndFail)).hasMessage("late");
    assertThat(inbox.once("billing", "e1", write)).isTrue();
    assertThat(inbox.once("billing", "e1", write)).isFalse();
    assertThat(TestApplications.listEffects(app)).containsExactly("x");
  }
}
