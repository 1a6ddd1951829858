package dev.belay.internal.alerting;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeTypoDetectorTest {
  @ParameterizedTest
  @CsvSource({
    "payment_intent.succeded, payment_intent.succeeded",
    "payment_intnet.suceded, payment_intent.succeeded",
    "Invoice.Paid, invoice.paid",
    "orders.paid, orders/paid",
    "order/paid, orders/paid",
    "paymentIntent.created, payment_intent.created",
    "pusj, push",
    "payment_intnet.*, payment_intent.succeeded",
    "charges.*, charge.dispute.created",
    "*.creatd, customer.created",
    "orders.*, orders/paid",
    "Charge*, charge.failed"
  })
  void misspelledPatternIsNearMatch(String pattern, String type) {
    assertThat(TypeTypoDetector.isNearMatch(pattern, type)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "customer.created, customer.updated",
    "issues.locked, issues.unlocked",
    "invoice.*, invoiceitem.created",
    "pull_request.*, pull_request_review.submitted",
    "charge.succeeded, charge.failed",
    "charge.*, charge",
    "a.*, b.c",
    "push, ping"
  })
  void distinctTypeDoesNotMatch(String pattern, String type) {
    assertThat(TypeTypoDetector.isNearMatch(pattern, type)).isFalse();
  }
}
