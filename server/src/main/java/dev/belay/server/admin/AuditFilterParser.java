package dev.belay.server.admin;

import dev.belay.internal.access.AuditFilter;
import dev.belay.model.OperationException;
import dev.belay.model.operations.SearchFilter;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses the filters of the audit log, for the admin API and the console. */
public final class AuditFilterParser {
  public static final List<String> FILTER_NAMES =
      List.of("actor", "action", "target", "since", "until");

  private AuditFilterParser() {}

  /** Ignores blank values. Throws {@link OperationException} for an invalid time. */
  public static AuditFilter parse(Map<String, String> valuesByName) {
    var timeFilters = new HashMap<>(valuesByName);
    timeFilters.values().removeIf(String::isBlank);
    String actor = timeFilters.remove("actor");
    String action = timeFilters.remove("action");
    String target = timeFilters.remove("target");
    SearchFilter period = SearchFilter.parse(timeFilters, Instant.now());
    return new AuditFilter(actor, action, target, period.since(), period.until());
  }
}
