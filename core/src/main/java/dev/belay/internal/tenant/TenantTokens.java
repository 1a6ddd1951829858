package dev.belay.internal.tenant;

import dev.belay.internal.crypto.RandomBytes;
import java.util.HexFormat;

/** The formats of the tokens that are limited to one tenant. */
public final class TenantTokens {
  public static final String PORTAL_PREFIX = "portal_";
  public static final String INTEGRATION_PREFIX = "sk_integ_";
  public static final String POLLING_PREFIX = "sk_poll_";

  private static final int TOKEN_BYTES = 24;

  private TenantTokens() {}

  public static String generateToken(String prefix) {
    return prefix + HexFormat.of().formatHex(RandomBytes.generate(TOKEN_BYTES));
  }

  /**
   * Returns whether {@code text} has the form of one of these tokens, without checking its
   * validity.
   */
  public static boolean hasTokenPrefix(String text) {
    return text.startsWith(PORTAL_PREFIX)
        || text.startsWith(INTEGRATION_PREFIX)
        || text.startsWith(POLLING_PREFIX);
  }
}
