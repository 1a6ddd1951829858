package dev.belay.test.example;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.spring.WebhookHandler;
import dev.belay.spring.WebhookOutbox;
import dev.belay.testing.TestPostgres;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * The Spring Boot application of {@code docs/guides/library.md}. Its tests close their contexts,
 * because at the JVM's exit PostgreSQL may stop first, and each connection then times out.
 */
@SpringBootApplication
class ExampleApplication {
  @Bean
  HikariDataSource dataSource() {
    var pool = new HikariDataSource();
    pool.setDataSource(TestPostgres.createDataSource(TestPostgres.createDatabase()));
    new JdbcTemplate(pool).execute("CREATE TABLE orders AS SELECT 'o-1' AS id, false AS paid");
    return pool;
  }
}

@Service
class Payments {
  record Payment(String order) {}

  private final JdbcClient jdbc;
  private final WebhookOutbox outbox;

  Payments(JdbcClient jdbc, WebhookOutbox outbox) {
    this.jdbc = jdbc;
    this.outbox = outbox;
  }

  @WebhookHandler(value = "payments", types = "payment.succeeded")
  String markPaid(Payment payment) {
    if (jdbc.sql("UPDATE orders SET paid = true WHERE id = ?").param(payment.order()).update()
        == 0) {
      throw new IllegalStateException("no order " + payment.order());
    }
    outbox.publish(outbox.json("order.paid", payment).key(payment.order()).to("warehouse"));
    return "order-paid";
  }
}
