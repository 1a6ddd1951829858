package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.PolledPage;
import dev.belay.model.sending.PollingToken;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Manages the tokens and the consumers of one tenant's polling endpoints. Each consumer reads every
 * message, at its own pace, for as long as the message is retained. Every method blocks.
 * Thread-safe.
 *
 * <p>A {@code reference} is the id or the uid of a polling endpoint. Any other causes an {@link
 * OperationException} of kind {@code NOT_FOUND}. An offset that the endpoint has not reached causes
 * one of kind {@code INVALID}.
 */
public interface PollingService {
  /** Returns the URL under which consumers read the endpoint. */
  String getUrl(String reference);

  /** Returns the current token, which is created on first use. */
  PollingToken getToken(String reference);

  /**
   * Switches to a new token.
   *
   * @param token the existing token of a migrated endpoint, or null to generate one
   * @param lifetime at most a year, or null for a token that does not expire
   * @param overlap how long the old tokens stay valid, at most a day
   */
  PollingToken rotateToken(
      String reference, @Nullable String token, @Nullable Duration lifetime, Duration overlap);

  /**
   * Returns the messages after {@code afterOffset} that match the event types and the channel of
   * {@code filter}. The first message has an offset above zero.
   */
  PolledPage readMessages(String reference, long afterOffset, MessageFilter filter, int limit);

  /** Returns the offset after which are the messages that became available from {@code time} on. */
  long findOffset(String reference, Instant time);

  /** Returns the offset that a consumer has committed, which is zero for a new consumer. */
  long getCommittedOffset(String reference, String consumerId);

  /**
   * Leases the messages after a consumer's committed offset. Those that are not committed within
   * {@code lease} are returned again.
   *
   * @param startsAtEnd whether a new consumer skips the messages that are available already
   * @throws OperationException of kind {@code LOCKED} while the consumer's last lease is in force
   */
  PolledPage leaseMessages(
      String reference, String consumerId, int limit, Duration lease, boolean startsAtEnd);

  /** Records that a consumer has handled the messages up to {@code offset}. It never moves back. */
  void commitOffset(String reference, String consumerId, long offset);

  /** Makes a consumer continue after {@code offset}, and ends its lease. */
  void seekOffset(String reference, String consumerId, long offset);
}
