package dev.belay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.internal.store.sqlite.SqliteEventIndex;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Fills a node's SQLite database with SQL, which is much faster than ingestion. Each event is from
 * the source {@code stripe}, was received in the last day, and has a body of about 1 KB and one
 * delivered delivery to {@code app}. Deduplication keys are omitted.
 */
final class SqliteEventFiller {
  /** The number of customers. Each has every {@code CUSTOMER_COUNT}th event. */
  static final int CUSTOMER_COUNT = 100_000;

  static final String EVENT_TYPE = "charge.succeeded";

  private static final int EVENTS_PER_COMMIT = 10_000;
  private static final int BODY_BYTES = 1024;
  private static final Duration PERIOD = Duration.ofDays(1);

  /** Has JSON and percent escapes, as real bodies do, so that a search decodes every body. */
  private static final String BODY_START =
      """
      {"id":"%s","object":"event","api_version":"2026-09-30","created":1900000000,"type":"%s",\
      "data":{"object":{"id":"%s","object":"charge","amount":2000,"currency":"eur",\
      "billing_details":{"email":"%s","name":"Ren\\u00e9e M\\u00fcller","address":{"city":"Berlin",\
      "country":"DE","line1":"Hauptstrasse 1","postal_code":"10115"}},"paid":true,"refunded":false,\
      "receipt_url":"https://pay.example.com/receipts/payment?return=%%2Forders","description":"\
      """;

  private final SplittableRandom random = new SplittableRandom(7);
  private final MessageDigest sha256 = MessageDigest.getInstance("SHA-256");

  private SqliteEventFiller() throws NoSuchAlgorithmException {}

  /** Returns the email address in the bodies of the customer {@code customerIndex}. */
  static String formatCustomerEmail(long customerIndex) {
    return "customer." + customerIndex + "@example.com";
  }

  /** Stops {@code node}, adds {@code eventCount} events to its database, and starts it again. */
  static void fillNode(
      BenchmarkEnvironment environment, BenchmarkEnvironment.Node node, int eventCount)
      throws IOException, SQLException, NoSuchAlgorithmException {
    node.getProcess().terminate();
    node.getProcess().awaitExit();
    var filler = new SqliteEventFiller();
    Instant startTime = Instant.now().minus(PERIOD);
    try (SqliteDatabase database = SqliteDatabase.open(findDataDirectory(node))) {
      for (int batchStart = 0; batchStart < eventCount; batchStart += EVENTS_PER_COMMIT) {
        int firstIndex = batchStart;
        int batchSize = Math.min(EVENTS_PER_COMMIT, eventCount - batchStart);
        database.write(sql -> {
          long index = firstIndex;
          for (long seq : database.getEventIndex().allocateSeqs(sql, batchSize)) {
            Instant receivedAt = startTime.plusMillis(index * PERIOD.toMillis() / eventCount);
            filler.insertEvent(sql, seq, index++, receivedAt);
          }
          while (SqliteEventIndex.indexNextBlock(sql)) {
            // Otherwise the node would index these events during the measurement.
          }
          return true;
        });
      }
    }
    environment.startNode(node);
  }

  private static Path findDataDirectory(BenchmarkEnvironment.Node node) throws IOException {
    try (Stream<Path> files =
        Files.find(node.directory, 2, (file, _) -> file.endsWith("belay.db"))) {
      return files.findFirst().map(Path::getParent).orElseThrow();
    }
  }

  private void insertEvent(SqlConnection sql, long seq, long index, Instant receivedAt)
      throws SQLException {
    String providerEventId = "evt_" + createRandomWord() + createRandomWord();
    String key = "ch_" + createRandomWord() + createRandomWord();
    byte[] body = createBody(providerEventId, key, formatCustomerEmail(index % CUSTOMER_COUNT));
    long deliveryId = seq << DeliveryId.ORDINAL_BITS;
    sql.update(
        """
        INSERT INTO belay.events (seq, salt, source, type, key, provider_event_id, received_at, size, unrouted)
        VALUES (?, ?, 'stripe', ?, ?, ?, ?, ?, 0)
        """,
        seq,
        random.nextLong(1L << EventId.SALT_BITS),
        EVENT_TYPE,
        key,
        providerEventId,
        receivedAt,
        body.length);
    sql.update(
        "INSERT INTO belay.payloads (seq, method, sha256, headers, body) VALUES (?, 'POST', ?, ?, ?)",
        seq,
        sha256.digest(body),
        "Content-Type: application/json\n",
        body);
    sql.update(
        """
        INSERT INTO belay.closed_deliveries (id, destination, state, updated_at, attempts, replays)
        VALUES (?, 'app', 'delivered', ?, 1, 0)
        """,
        deliveryId,
        receivedAt);
    sql.update(
        "INSERT INTO belay.attempts (delivery_id, number, started_at, duration_ms, status) VALUES (?, 1, ?, 5, 200)",
        deliveryId,
        receivedAt);
  }

  private byte[] createBody(String providerEventId, String key, String email) {
    var body = new StringBuilder(BODY_START.formatted(providerEventId, EVENT_TYPE, key, email));
    while (body.length() < BODY_BYTES) {
      body.append(createRandomWord()).append(' ');
    }
    body.setLength(BODY_BYTES - 4);
    return body.append("\"}}}").toString().getBytes(UTF_8);
  }

  private String createRandomWord() {
    return Long.toString(random.nextLong(1L << 56), Character.MAX_RADIX);
  }
}
