package dev.belay.shop;

import dev.belay.model.PermanentFailureException;
import dev.belay.spring.WebhookHandler;
import dev.belay.spring.WebhookOutbox;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * An example shop that applies each payment exactly once, despite duplicate webhooks and crashes.
 */
@SpringBootApplication
public class Shop {
  record Payment(String order, long cents) {}

  record OrderPaid(String order, long paidCents) {}

  private final JdbcClient jdbc;
  private final WebhookOutbox outbox;

  Shop(JdbcClient jdbc, WebhookOutbox outbox) {
    this.jdbc = jdbc;
    this.outbox = outbox;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Shop.class, arguments);
  }

  /**
   * Updates the order, publishes {@code order.paid} and marks the event as processed in one
   * transaction.
   */
  @WebhookHandler(value = "payments", types = "payment.succeeded")
  String markPaid(Payment payment) {
    long paidCents =
        jdbc.sql(
                "UPDATE orders SET status = 'paid', paid_cents = paid_cents + ? WHERE id = ? RETURNING paid_cents")
            .params(payment.cents(), payment.order())
            .query(Long.class)
            .optional()
            .orElseThrow(() -> new PermanentFailureException("no order " + payment.order()));
    var orderPaid = new OrderPaid(payment.order(), paidCents);
    outbox.publish(outbox.json("order.paid", orderPaid).key(orderPaid.order()).to("receipts"));
    return "order-paid";
  }

  /** Consumes {@code order.paid}. The {@code receipts} destination could also be a URL. */
  @WebhookHandler("receipts")
  void issueReceipt(OrderPaid orderPaid) {
    jdbc.sql("INSERT INTO receipts (order_id, paid_cents) VALUES (?, ?)")
        .params(orderPaid.order(), orderPaid.paidCents())
        .update();
  }
}
