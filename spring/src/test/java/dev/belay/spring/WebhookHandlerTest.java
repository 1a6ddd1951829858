package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.inbox.Publication;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.operations.DeliverySummary;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class WebhookHandlerTest {
  enum Result {
    PAID
  }

  record Item(int count) {}

  static class AllParameterTypesHandler {
    final List<Object> receivedArguments = new CopyOnWriteArrayList<>();

    @WebhookHandler("app")
    Result handle(
        List<Item> items,
        String text,
        byte[] bytes,
        Event event,
        EventId id,
        Headers headers,
        Connection connection)
        throws SQLException {
      receivedArguments.addAll(
          List.of(
              items,
              text,
              bytes.length,
              event.source(),
              headers.getAll("none"),
              connection.getAutoCommit(),
              id));
      return Result.PAID;
    }
  }

  @Test
  void argumentsAreResolvedByTypeAndUnparsableBodyIsDeadLettered() {
    try (var app = TestApplications.startMinimal(AllParameterTypesHandler.class)) {
      String body = "[{\"count\":2,\"more\":1}]";
      TestApplications.sendWebhook(app, body);
      DeliverySummary delivered = TestApplications.awaitDelivery(app, "app", "delivered");
      assertThat(delivered.outcome()).isEqualTo("PAID");
      assertThat(app.getBean(AllParameterTypesHandler.class).receivedArguments)
          .containsExactly(
              List.of(new Item(2)),
              body,
              body.length(),
              "in",
              List.of(),
              false,
              delivered.id().event());

      TestApplications.sendWebhook(app, "not JSON");
      DeliverySummary dead = TestApplications.awaitDelivery(app, "app", "dead");
      assertThat(dead.attempts()).isEqualTo(1);
      assertThat(dead.deadLetterReason()).contains("cannot be read as", "Item");
    }
  }

  interface Receiver {
    String handle();
  }

  static class InterfaceProxiedHandler implements Receiver {
    @Override
    @Transactional
    @WebhookHandler(value = "app", transactional = false)
    public String handle() {
      return "advised: " + TransactionSynchronizationManager.isActualTransactionActive();
    }
  }

  @Test
  void handlerIsCalledThroughInterfaceProxyWithLazyInitialization() {
    try (var app =
        TestApplications.startMinimal(
            InterfaceProxiedHandler.class,
            "spring.aop.proxy-target-class=false",
            "spring.main.lazy-initialization=true")) {
      TestApplications.sendWebhook(app, "{}");
      assertThat(TestApplications.awaitDelivery(app, "app", "delivered").outcome())
          .isEqualTo("advised: true");
      assertThat(app.getBean(Receiver.class)).isNotInstanceOf(InterfaceProxiedHandler.class);
    }
  }

  static class RollbackOnlyHandler {
    private final JdbcTemplate jdbc;

    RollbackOnlyHandler(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Transactional
    @WebhookHandler("app")
    void handle() {
      jdbc.update("INSERT INTO effects VALUES ('x')");
      TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
    }
  }

  @Test
  void rolledBackHandlerIsNotMarkedDelivered() {
    try (var app =
        TestApplications.startMinimal(RollbackOnlyHandler.class, "belay.destinations.app.retry=")) {
      TestApplications.sendWebhook(app, "{}");
      assertThat(TestApplications.awaitDelivery(app, "app", "dead").deadLetterReason())
          .contains("rollback-only");
      assertThat(TestApplications.listEffects(app)).isEmpty();
    }
  }

  record SqlErrorSwallowingHandler(JdbcTemplate jdbc, ApplicationEventPublisher eventPublisher) {
    @WebhookHandler("app")
    void handle() {
      jdbc.update("INSERT INTO effects VALUES ('x')");
      eventPublisher.publishEvent(new Item(0));
    }

    @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
    void swallowSqlError(Item item) {
      assertThatThrownBy(() -> jdbc.execute("SELECT 1 / " + item.count()))
          .isInstanceOf(DataAccessException.class);
    }
  }

  @Test
  void sqlErrorSwallowedBeforeCommitFailsDelivery() {
    try (var app =
        TestApplications.startMinimal(
            SqlErrorSwallowingHandler.class, "belay.destinations.app.retry=")) {
      TestApplications.sendWebhook(app, "{}");
      assertThat(TestApplications.awaitDelivery(app, "app", "dead").deadLetterReason())
          .contains("transaction is aborted");
      assertThat(TestApplications.listEffects(app)).isEmpty();
    }
  }

  static class NonTransactionalHandler {
    @WebhookHandler(value = "app", transactional = false)
    String handle() {
      return "in a transaction: " + TransactionSynchronizationManager.isActualTransactionActive();
    }
  }

  @Test
  void separateDatabaseAllowsOnlyNonTransactionalHandlers(@TempDir Path directory) {
    String database = "belay.database=" + directory;
    try (var app = TestApplications.startMinimal(NonTransactionalHandler.class, database)) {
      TestApplications.sendWebhook(app, "{}");
      assertThat(TestApplications.awaitDelivery(app, "app", "delivered").outcome())
          .isEqualTo("in a transaction: false");
      assertThatThrownBy(
              () -> app.getBean(WebhookOutbox.class).publish(Publication.json("t", "1").to("app")))
          .hasMessageContaining("Remove belay.database");
    }
    assertThatThrownBy(
            () -> TestApplications.startMinimal(AllParameterTypesHandler.class, database))
        .hasMessageContaining("transactional = false");
  }

  static class FutureReturningHandler {
    @WebhookHandler("app")
    CompletableFuture<String> handle() {
      return new CompletableFuture<>();
    }
  }

  static class AsyncHandler {
    @Async
    @WebhookHandler("app")
    void handle() {}
  }

  static class RequiresNewHandler {
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    @WebhookHandler("app")
    void handle() {}
  }

  static class NonTransactionalConnectionHandler {
    @WebhookHandler(value = "app", transactional = false)
    void handle(Connection connection) {}
  }

  @Transactional
  static class FinalMethodHandler {
    @WebhookHandler("app")
    final void handle() {}
  }

  static List<Arguments> listInvalidHandlers() {
    return List.of(
        Arguments.of(FutureReturningHandler.class, "must finish its work"),
        Arguments.of(AsyncHandler.class, "is @Async"),
        Arguments.of(RequiresNewHandler.class, "would leave Belay's transaction"),
        Arguments.of(NonTransactionalConnectionHandler.class, "takes a Connection"),
        Arguments.of(FinalMethodHandler.class, "is final"));
  }

  @ParameterizedTest
  @MethodSource("listInvalidHandlers")
  void invalidHandlerFailsStartup(Class<?> handlerClass, String expectedMessage) {
    assertThatThrownBy(() -> TestApplications.startMinimal(handlerClass))
        .rootCause()
        .hasMessageContaining(handlerClass.getSimpleName() + ".handle " + expectedMessage);
  }
}
