package dev.belay.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.alerting.AlertRule;
import dev.belay.model.operations.Alert;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlertLinkTest extends PortalTestBase {

  @Test
  void everyRuleLinksToPagesThatExist() {
    CookieHttpClient operator = signInOperator();
    for (AlertRule rule : AlertRule.values()) {
      List<AlertLink> links = listLinks(rule);
      assertThat(links).as(rule.toString()).isNotEmpty();
      for (AlertLink link : links) {
        String[] pathAndFragment = link.url().split("#", 2);
        assertThat(pathAndFragment[0]).isNotEqualTo("/console");
        String html = operator.readPage(pathAndFragment[0]);
        if (link.url().startsWith("/console/system")) {
          assertThat(html).contains("id=\"" + pathAndFragment[1] + "\"");
        }
      }
    }
    assertThat(listLinks(AlertRule.SIGNATURE_FAILURES).getFirst().url())
        .isEqualTo("/console/refused?source=stripe");
  }

  private static List<AlertLink> listLinks(AlertRule rule) {
    // The recommended command tells which kind of subject the rule has.
    String action = rule.formatAction("SUBJECT", "");
    String subject =
        action.contains("--source SUBJECT") || action.contains("reconcile SUBJECT")
            ? "stripe"
            : action.contains("SUBJECT") ? "shop" : null;
    return AlertLink.listFor(new Alert(rule.toString(), subject, "", action, Instant.EPOCH));
  }
}
