package dev.belay.internal.sending;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.tenant.EndpointRepository;
import dev.belay.internal.store.tenant.MessageVisibility;
import dev.belay.internal.store.tenant.OperationalEvent;
import dev.belay.internal.tenant.EndpointCredentialStore;
import dev.belay.internal.tenant.EndpointCredentials;
import dev.belay.internal.tenant.EndpointEditor;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.KsuidGenerator;
import dev.belay.internal.tenant.OptimisticUpdate;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.RedactedHeaders;
import dev.belay.sending.EndpointService;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Validates and stores one tenant's endpoints and their encrypted credentials. */
final class DefaultEndpointService implements EndpointService {
  private static final Duration DEFAULT_SECRET_OVERLAP = Duration.ofHours(24);
  private static final Duration MAX_SECRET_OVERLAP = Duration.ofDays(7);

  private static final int MAX_DESCRIPTION_LENGTH = 4096;
  private static final int MAX_EVENT_TYPES = 1000;

  /** Captures a URL's scheme, user, host and port, and the rest. */
  private static final Pattern URL_PARTS =
      Pattern.compile("([^:/]*://)([^/?#]*@)?([^/?#]*)/?(.*)", Pattern.DOTALL);

  private static final Pattern ASCII_UPPER_CASE = Pattern.compile("[A-Z]+");

  private final SendingContext context;
  private final EndpointRepository repository;
  private final EndpointEditor editor;
  private final EndpointCredentialStore credentialStore;
  private final MessageVisibility visibility;
  private final String tenantId;

  DefaultEndpointService(SendingContext context, String tenantId, MessageVisibility visibility) {
    this.context = context;
    this.repository = context.store().getEndpointRepository();
    this.tenantId = tenantId;
    this.visibility = visibility;
    this.editor = new EndpointEditor(context.store(), tenantId);
    this.credentialStore = new EndpointCredentialStore(context, tenantId);
  }

  @Override
  public Optional<Endpoint> findEndpoint(String reference) {
    return repository.find(tenantId, reference).map(EndpointRepository.StoredEndpoint::endpoint);
  }

  @Override
  public Endpoint getEndpoint(String reference) {
    return credentialStore.requireEndpoint(reference).endpoint();
  }

  @Override
  public Page<Endpoint> listEndpoints(PageRequest pageRequest) {
    KsuidGenerator.validateCursor(Endpoint.ID_PREFIX_PATTERN, pageRequest);
    return repository.list(tenantId, pageRequest);
  }

  @Override
  public Endpoint createEndpoint(EndpointSettings settings) {
    return createEndpoint(null, settings, null, Map.of());
  }

  @Override
  public Endpoint createEndpoint(
      @Nullable String id,
      EndpointSettings settings,
      @Nullable String secret,
      Map<String, String> headers) {
    String endpointId = KsuidGenerator.validateOrGenerateId("ep_", id, context.loop().instant());
    return insertEndpoint(
        endpointId, validateSettings(settings, null), EndpointCredentials.of(secret, headers));
  }

  @Override
  public Endpoint createPollingEndpoint(@Nullable String id, EndpointSettings settings) {
    if (tenantId.equals(OperationalEvent.TENANT_ID)) {
      throw OperationException.invalidField(
          "type", "cannot be polling for an operational endpoint.");
    }
    String endpointId =
        KsuidGenerator.validateOrGenerateId(
            Endpoint.POLLING_ID_PREFIX, id, context.loop().instant());
    return insertEndpoint(
        endpointId, validateSettings(settings, ""), EndpointCredentials.of(null, Map.of()));
  }

  private Endpoint insertEndpoint(
      String endpointId, EndpointSettings validatedSettings, EndpointCredentials credentials) {
    DeferredCiphertext encryptedCredentials =
        credentials.encrypt(context.masterKeyProvider().requireKeys(), tenantId, endpointId);
    Endpoint endpoint =
        editor.createEndpoint(
            endpointId, validatedSettings, encryptedCredentials, visibility.getHiddenTypes());
    context.notifyTenantChanged(tenantId);
    return endpoint;
  }

  @Override
  public Endpoint updateEndpoint(String reference, UnaryOperator<EndpointSettings> updater) {
    String id = getEndpoint(reference).id();
    return OptimisticUpdate.retryOnConflict(
        "endpoint",
        () -> {
          Endpoint current = getEndpoint(id);
          return updateIfUnchanged(current, current.computeVersion(), updater);
        });
  }

  @Override
  public Endpoint updateEndpoint(
      String reference, String expectedVersion, UnaryOperator<EndpointSettings> updater) {
    return Optional.of(getEndpoint(reference))
        .filter(current -> current.computeVersion().equals(expectedVersion))
        .flatMap(current -> updateIfUnchanged(current, expectedVersion, updater))
        .orElseThrow(() ->
            OperationException.conflict(
                "The endpoint has changed since it was loaded, so nothing was saved. Review its current settings and save again."));
  }

  private Optional<Endpoint> updateIfUnchanged(
      Endpoint current, String expectedVersion, UnaryOperator<EndpointSettings> updater) {
    EndpointSettings settings =
        validateSettings(updater.apply(current.settings()), current.settings().url());
    Optional<Endpoint> updatedEndpoint =
        editor.updateEndpoint(current.id(), expectedVersion, settings, visibility.getHiddenTypes());
    updatedEndpoint.ifPresent(_ -> context.notifyTenantChanged(tenantId));
    return updatedEndpoint;
  }

  @Override
  public void deleteEndpoint(String reference) {
    editor.deleteEndpoint(reference, context.config().get().getDeletionGracePeriod());
    context.notifyTenantChanged(tenantId);
  }

  @Override
  public String getSecret(String reference) {
    return credentialStore.loadCredentials(reference).parseCurrentKey().formatVerificationKey();
  }

  @Override
  public void rotateSecret(String reference, @Nullable String key, @Nullable Duration overlap) {
    Duration effectiveOverlap = Objects.requireNonNullElse(overlap, DEFAULT_SECRET_OVERLAP);
    FieldValidator.validateDuration(
        "gracePeriodSeconds", effectiveOverlap, Duration.ZERO, MAX_SECRET_OVERLAP);
    credentialStore.updateCredentials(
        reference,
        AuditAction.ENDPOINT_ROTATE_SECRET,
        credentials -> credentials.rotateKey(key, context.loop().millis(), effectiveOverlap));
  }

  @Override
  public boolean isCurrentSecret(String reference, String secret) {
    return credentialStore.loadCredentials(reference).isCurrentKeyOrKind(secret);
  }

  @Override
  public boolean hasExactHeaders(String reference, Map<String, String> headers) {
    return credentialStore.loadCredentials(reference).headers().equals(headers);
  }

  @Override
  public RedactedHeaders getHeaders(String reference) {
    return credentialStore.loadCredentials(reference).redactHeaders();
  }

  @Override
  public void updateHeaders(String reference, UnaryOperator<Map<String, String>> updater) {
    credentialStore.updateCredentials(
        reference,
        AuditAction.ENDPOINT_UPDATE_HEADERS,
        credentials -> credentials.withHeaders(updater.apply(credentials.copyHeaders())));
  }

  /**
   * Validates {@code settings}, and returns them with a normalized URL. A URL that equals {@code
   * previousUrl} is not checked against the address policy, because narrowing {@code
   * allow-networks} would then block every update.
   *
   * @param previousUrl empty for a polling endpoint
   */
  private EndpointSettings validateSettings(
      EndpointSettings settings, @Nullable String previousUrl) {
    String url = settings.url().strip();
    if (!url.equals(previousUrl)) {
      if ("".equals(previousUrl)) {
        throw OperationException.invalidField("url", "cannot be set on a polling endpoint.");
      }
      url = normalizeUrl(url);
      if (!url.equals(previousUrl)) {
        context.config().get().validateUrl("url", url);
      }
    }
    if (tenantId.equals(OperationalEvent.TENANT_ID) && !settings.channels().isEmpty()) {
      throw OperationException.invalidField(
          "channels", "cannot be set on an operational endpoint.");
    }
    FieldValidator.validatePathSegment("uid", settings.uid());
    FieldValidator.validateLength("description", settings.description(), MAX_DESCRIPTION_LENGTH);
    FieldValidator.validateCount("eventTypes", settings.eventTypes().size(), MAX_EVENT_TYPES);
    settings.eventTypes().forEach(type -> FieldValidator.validateName("eventTypes", type));
    FieldValidator.validateLabels("channels", settings.channels());
    FieldValidator.validateRate(settings.rate());
    FieldValidator.validateMetadata(settings.metadata());
    return settings.withUrl(url);
  }

  /**
   * Puts the scheme and the host's ASCII letters in lower case, and replaces an empty path with a
   * slash.
   */
  private static String normalizeUrl(String url) {
    Matcher parts = URL_PARTS.matcher(url);
    return !parts.matches()
        ? url
        : parts.group(1).toLowerCase(Locale.ROOT)
            + Objects.requireNonNullElse(parts.group(2), "")
            + ASCII_UPPER_CASE
                .matcher(parts.group(3))
                .replaceAll(letters -> letters.group().toLowerCase(Locale.ROOT))
            + "/"
            + parts.group(4);
  }
}
