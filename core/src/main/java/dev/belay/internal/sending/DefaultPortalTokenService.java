package dev.belay.internal.sending;

import dev.belay.internal.store.tenant.TenantTokenRepository;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.internal.tenant.TenantTokens;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.PortalLink;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.Tenant;
import dev.belay.sending.PortalTokenService;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Generates portal tokens and stores their hashes. */
final class DefaultPortalTokenService implements PortalTokenService {

  private static final Duration MAX_LIFETIME = Duration.ofDays(7);

  private static final Duration MAX_EXPIRY_DELAY = Duration.ofDays(3);
  private static final int MAX_SESSION_ID_LENGTH = 64;
  private static final int MAX_SESSION_IDS = 1000;

  private final SendingContext context;
  private final TenantTokenRepository tokenRepository;
  private final Supplier<String> baseUrlSupplier;

  DefaultPortalTokenService(SendingContext context, Supplier<String> baseUrlSupplier) {
    this.context = context;
    this.tokenRepository = context.store().getTokenRepository();
    this.baseUrlSupplier = baseUrlSupplier;
  }

  @Override
  public PortalLink createLink(
      Tenant tenant, Duration lifetime, Set<PortalPermission> permissions) {
    return createLink(tenant, lifetime, permissions, List.of(), null);
  }

  @Override
  public PortalLink createLink(
      Tenant tenant,
      Duration lifetime,
      Set<PortalPermission> permissions,
      List<String> featureFlags,
      @Nullable String sessionId) {
    FieldValidator.validateDuration("expiry", lifetime, Duration.ofSeconds(1), MAX_LIFETIME);
    FieldValidator.validateLabels("featureFlags", featureFlags);
    FieldValidator.validateLength("sessionId", sessionId, MAX_SESSION_ID_LENGTH);
    String token = TenantTokens.generateToken(TOKEN_PREFIX);
    tokenRepository.addPortalToken(
        token,
        new PortalAccess(
            tenant, permissions, context.loop().instant().plus(lifetime), featureFlags, null),
        sessionId);
    return new PortalLink(baseUrlSupplier.get() + "/portal#token=" + token, token);
  }

  @Override
  public Optional<PortalAccess> findAccess(String token) {
    return PortalTokenService.hasTokenPrefix(token)
        ? tokenRepository.findAccess(token)
        : Optional.empty();
  }

  @Override
  public void revokeToken(String token) {
    tokenRepository.deletePortalToken(token);
  }

  @Override
  public void expireTokens(Tenant tenant, Duration delay, List<String> sessionIds) {
    FieldValidator.validateDuration("expiry", delay, Duration.ZERO, MAX_EXPIRY_DELAY);
    FieldValidator.validateCount("sessionIds", sessionIds.size(), MAX_SESSION_IDS);
    tokenRepository.expirePortalTokens(
        tenant.id(), context.loop().instant().plus(delay), sessionIds);
  }
}
