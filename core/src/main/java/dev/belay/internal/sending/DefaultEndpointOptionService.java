package dev.belay.internal.sending;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.crypto.CertifiedKey;
import dev.belay.internal.crypto.PemDocument;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.dispatch.attempt.TransformRunner;
import dev.belay.internal.event.InternalEventFactory;
import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptException;
import dev.belay.internal.script.ScriptRejectedException;
import dev.belay.internal.tenant.EndpointCredentialStore;
import dev.belay.internal.tenant.EndpointOAuth;
import dev.belay.internal.tenant.EndpointOptions;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.MessagePublisher;
import dev.belay.internal.tenant.SendingConfig;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.internal.tenant.TransformationStore;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.OperationException;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.OAuthSettings;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantMessage;
import dev.belay.model.sending.Transformation;
import dev.belay.model.sending.TransformationResult;
import dev.belay.sending.EndpointOptionService;
import dev.belay.spi.Destination;
import dev.belay.spi.SourceFormat;
import dev.belay.spi.Transform;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Validates and stores the transformations, OAuth and TLS settings of one tenant's endpoints. */
final class DefaultEndpointOptionService implements EndpointOptionService {
  private static final int MAX_VARIABLES = 100;
  private static final int MAX_VARIABLES_LENGTH = 16 << 10;
  private static final int MAX_PEM_LENGTH = 64 << 10;

  private final SendingContext context;
  private final EndpointCredentialStore credentialStore;
  private final TransformationStore transformations;
  private final String tenantId;

  DefaultEndpointOptionService(SendingContext context, Tenant tenant) {
    this.context = context;
    this.tenantId = tenant.id();
    this.credentialStore = new EndpointCredentialStore(context, tenantId);
    this.transformations = new TransformationStore(context);
  }

  @Override
  public Transformation getTransformation(String reference) {
    return transformations.loadTransformation(
        QueueId.ofEndpoint(tenantId, credentialStore.requireEndpoint(reference).endpoint().id()));
  }

  @Override
  public void updateTransformation(String reference, UnaryOperator<Transformation> updater) {
    transformations.updateTransformation(
        QueueId.ofEndpoint(tenantId, requireHttpEndpoint(reference).id()),
        current -> {
          Transformation updated = updater.apply(current);
          String code = updated.code() == null || updated.code().isBlank() ? null : updated.code();
          validateVariables(updated.variables());
          if (code != null && !code.equals(current.code())) {
            checkCode(code);
          }
          return new Transformation(code, updated.enabled(), updated.variables(), null);
        });
  }

  @Override
  public TransformationResult simulateTransformation(
      String reference, String code, @Nullable Map<String, String> variables, NewMessage message) {
    Endpoint endpoint = requireHttpEndpoint(reference);
    Map<String, String> env =
        variables == null ? getTransformation(reference).variables() : variables;
    validateVariables(env);
    FieldValidator.validateLength("code", code, Script.MAX_CODE_LENGTH);
    FieldValidator.validateName("eventType", message.type());
    MessagePublisher.requireJsonPayload(message);
    SendingConfig config = context.config().get();
    var target =
        new EndpointTarget(
            HttpUrl.parseStored(endpoint.settings().url()),
            Headers.NONE,
            List.of(),
            config.operatorSettings());
    Destination destination =
        config
            .destinationFactory()
            .createDestination(QueueId.ofEndpoint(tenantId, endpoint.id()), target, null)
            .withContentRules(null, TransformationStore.createTransform(tenantId, code, env));
    Event event =
        InternalEventFactory.createBuilder(
                TenantMessage.SOURCE,
                context.loop().instant(),
                InternalEventFactory.createJsonPayload(message.payload()))
            .tenant(tenantId)
            .type(message.type())
            .build();
    Transform.Result result =
        awaitScript(
            TransformRunner.transformEvent(
                destination,
                event,
                SourceFormat.UNKNOWN,
                config.operatorSettings().addressPolicy()));
    return result instanceof Transform.Result.Transformed transformed
        ? describeRequest(
            transformed.event(),
            transformed.target() instanceof RewrittenHttpTarget rewritten
                ? rewritten.target()
                : target,
            result)
        : describeRequest(event, target, result);
  }

  @Override
  public Optional<OAuthSettings> findOAuth(String reference) {
    return Optional.ofNullable(loadOptions(reference).oauth()).map(OAuthSettings::omitSecrets);
  }

  @Override
  public void setOAuth(String reference, @Nullable OAuthSettings settings) {
    String id = requireHttpEndpoint(reference).id();
    if (settings != null) {
      EndpointOAuth.validateSettings(settings, context.config().get(), context.loop().instant());
    }
    updateOptions(
        id,
        AuditAction.ENDPOINT_UPDATE_OAUTH,
        options -> options.withOAuth(settings, ThreadLocalRandom.current().nextLong()));
  }

  @Override
  public boolean hasClientCertificate(String reference) {
    return loadOptions(reference).identity() != null;
  }

  @Override
  public void setClientCertificate(String reference, @Nullable String pem) {
    String id = requireHttpEndpoint(reference).id();
    validatePem(
        "identity",
        pem,
        document ->
            CertifiedKey.parse(document, new PemDocument("its private key", document.text())));
    updateOptions(
        id, AuditAction.ENDPOINT_UPDATE_TLS, options -> options.withTls(pem, options.authority()));
  }

  @Override
  public Optional<String> findCertificateAuthority(String reference) {
    return Optional.ofNullable(loadOptions(reference).authority());
  }

  @Override
  public void setCertificateAuthority(String reference, @Nullable String pem) {
    String id = requireHttpEndpoint(reference).id();
    validatePem(
        "cert",
        pem,
        document -> {
          if (document.hasPrivateKey()) {
            throw new IllegalArgumentException(
                "it has a private key, and must have only certificates.");
          }
          return document.parseCertificates();
        });
    updateOptions(
        id, AuditAction.ENDPOINT_UPDATE_TLS, options -> options.withTls(options.identity(), pem));
  }

  private static TransformationResult describeRequest(
      Event event, HttpReceiver target, Transform.Result result) {
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    Optional.ofNullable(event.payload().headers().getFirst("Content-Type"))
        .ifPresent(type -> headers.put("Content-Type", type));
    target.headers().forEach(headers::put);
    return new TransformationResult(
        event.payload().method(),
        target.url().formatWithoutCredentials(),
        headers,
        new String(event.payload().body(), UTF_8),
        result instanceof Transform.Result.Cancelled,
        result instanceof Transform.Result.Failed failed ? failed.reason() : null,
        result.logLines());
  }

  private void checkCode(String code) {
    FieldValidator.validateLength("code", code, Script.MAX_CODE_LENGTH);
    awaitScript(TransformationStore.createScript(tenantId, code).check());
  }

  private static <T> T awaitScript(CompletableFuture<T> run) {
    try {
      return run.join();
    } catch (CompletionException exception) {
      throw switch (exception.getCause()) {
        case ScriptRejectedException rejection ->
            new OperationException(
                OperationException.Kind.BACKLOG_FULL, requireNonNull(rejection.getMessage()));
        case ScriptException failure ->
            OperationException.invalidField(
                "code",
                "cannot be used: "
                    + LogSanitizer.sanitize(String.valueOf(failure.getMessage()), 500));
        case null, default -> exception;
      };
    }
  }

  private static void validateVariables(Map<String, String> variables) {
    FieldValidator.validateCount("variables", variables.size(), MAX_VARIABLES);
    FieldValidator.validateTotalLength("variables", variables, MAX_VARIABLES_LENGTH);
  }

  private static void validatePem(
      String field, @Nullable String pem, Function<PemDocument, ?> parser) {
    FieldValidator.validateLength(field, pem, MAX_PEM_LENGTH);
    try {
      var _ = pem == null ? null : parser.apply(new PemDocument("the text", pem));
    } catch (IllegalArgumentException exception) {
      throw OperationException.invalidField(field, "cannot be used: " + exception.getMessage());
    }
  }

  private EndpointOptions loadOptions(String reference) {
    return credentialStore.loadCredentials(reference).getOptions();
  }

  private void updateOptions(
      String id, AuditAction action, UnaryOperator<EndpointOptions> updater) {
    credentialStore.updateCredentials(id, action, credentials -> credentials.withOptions(updater));
  }

  private Endpoint requireHttpEndpoint(String reference) {
    Endpoint endpoint = credentialStore.requireEndpoint(reference).endpoint();
    if (endpoint.isPolling()) {
      throw OperationException.conflict(
          "A polling endpoint is sent no requests, so it has no transformation, OAuth or TLS settings.");
    }
    return endpoint;
  }
}
