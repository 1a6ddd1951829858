package dev.belay.internal.store.jdbc;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.text.LogSanitizer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the audit entries of one transaction, on behalf of one actor. */
public final class AuditTrail {
  private static final Logger LOG = LoggerFactory.getLogger("dev.belay.audit");

  /** Bounds a target, which may be a request's path. */
  private static final int MAX_TARGET_LENGTH = 1000;

  /** A unit of work that records what it changes. */
  public interface Callback<T> {
    T run(SqlConnection sql, AuditTrail audit) throws SQLException;
  }

  private record Entry(AuditAction action, String target, @Nullable String detail) {}

  private final Actor actor;
  private final SqlConnection sql;
  private final Instant time;
  private final List<Entry> entries = new ArrayList<>();

  AuditTrail(Actor actor, SqlConnection sql, Instant time) {
    this.actor = actor;
    this.sql = sql;
    this.time = time;
  }

  public void record(AuditAction action, String target) throws SQLException {
    record(action, target, null);
  }

  /** Records {@code action} if {@code isChanged}, and returns {@code isChanged}. */
  public boolean recordIf(boolean isChanged, AuditAction action, String target)
      throws SQLException {
    if (isChanged) {
      record(action, target);
    }
    return isChanged;
  }

  /** Inserts an entry. Neither {@code target} nor {@code detail} may contain a secret or a body. */
  public void record(AuditAction action, String target, @Nullable String detail)
      throws SQLException {
    var entry = new Entry(action, LogSanitizer.sanitize(target, MAX_TARGET_LENGTH), detail);
    sql.update(
        "INSERT INTO belay.audit_log (at, actor, actor_id, action, target, detail, peer) VALUES (?, ?, ?, ?, ?, ?, ?)",
        time,
        actor.name(),
        actor.id(),
        action,
        entry.target(),
        detail,
        actor.peer());
    entries.add(entry);
  }

  /** Writes the entries to the log stream. Called once their transaction has committed. */
  void logEntries() {
    entries.forEach(entry -> logEntry(actor, entry.action(), entry.target(), entry.detail()));
  }

  public static void logEntry(
      Actor actor, AuditAction action, String target, @Nullable String detail) {
    LOG.info(
        "Audit: action={} actor={} actor_id={} target={} peer={} detail={}",
        action,
        quote(actor.name()),
        quote(actor.id()),
        quote(target),
        quote(actor.peer()),
        quote(detail));
  }

  /** Quotes {@code value}, so that a name or a reason cannot imitate another field. */
  private static String quote(@Nullable String value) {
    return value == null
        ? "-"
        : '"' + LogSanitizer.sanitize(value.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }
}
