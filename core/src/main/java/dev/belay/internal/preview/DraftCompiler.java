package dev.belay.internal.preview;

import dev.belay.config.ConfigException;
import dev.belay.internal.access.Actor;
import dev.belay.internal.config.destination.ContentRulesReader;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.content.CompiledTransform;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.request.SecretMasker;
import dev.belay.internal.destination.request.SecretRedactor;
import dev.belay.spi.Destination;
import dev.belay.spi.EventFilter;
import dev.belay.spi.Target;
import dev.belay.spi.Transform;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Applies a {@link PreviewDraft} to a destination. */
final class DraftCompiler {
  private DraftCompiler() {}

  /**
   * Returns {@code destination} with the settings of {@code draft}. A script other than the
   * configured one gets a redacted URL and {@code env}, because it could encode a secret in a way
   * that no redactor recognizes. If the current actor may not read secrets, the result has none.
   *
   * @throws ConfigException if the draft is invalid
   */
  static Destination applyDraft(
      Destination destination, PreviewDraft draft, SecretRedactor redactor) {
    var settings = new HashMap<String, Object>();
    if (draft.filter() != null && !draft.filter().isBlank()) {
      settings.put("filter", draft.filter());
    }
    if (draft.transform() != null && !draft.transform().isEmpty()) {
      settings.put("transform", draft.transform());
    }
    ConfigNode root = ConfigNode.of(settings);
    ConfigNode transformNode = root.get("transform");
    if (transformNode.get("file").isPresent()) {
      transformNode
          .get("file")
          .reportError("cannot be read by a preview. Pass the script as code.");
      root.throwIfInvalid();
    }
    EventFilter draftFilter = ContentRulesReader.readFilter(root.get("filter"));
    CompiledTransform transform = ContentRulesReader.readTransform(transformNode);
    root.throwIfInvalid();

    EventFilter filter = draft.filter() == null ? destination.filter() : draftFilter;
    if (draft.transform() == null
        && destination.transform() instanceof CompiledTransform configured) {
      transform = configured;
    }
    Target target = destination.target();
    Map<String, String> env = new TreeMap<>(getEnv(destination));
    if (!Actor.getCurrent().canReadSecrets()) {
      target = SecretMasker.maskTarget(target);
      env = SecretMasker.maskEnv(env);
    }
    if (transform == null || transform.getCode() == null) {
      return destination
          .withContentRules(filter, draft.transform() == null ? destination.transform() : transform)
          .withTarget(target);
    }
    boolean hasOwnEnv = transformNode.get("env").isPresent();
    if (hasOwnEnv || !hasSameCode(destination.transform(), transform.getCode())) {
      target = redactUrl(target, redactor);
      env.replaceAll((_, value) -> redactor.redactText(value));
    }
    return destination
        .withContentRules(filter, hasOwnEnv ? transform : transform.withEnv(env))
        .withTarget(target);
  }

  static Map<String, String> getEnv(Destination destination) {
    return destination.transform() == null ? Map.of() : destination.transform().getEnv();
  }

  /** An editor's form may change the line endings. */
  private static boolean hasSameCode(@Nullable Transform configured, String code) {
    return configured != null
        && configured.getCode() != null
        && configured.getCode().strip().lines().toList().equals(code.strip().lines().toList());
  }

  private static Target redactUrl(Target target, SecretRedactor redactor) {
    if (!(target instanceof HttpTarget http)) {
      return target;
    }
    HttpUrl url = http.url();
    String requestTarget = redactor.redactText(url.requestTarget());
    return http.withRequest(
        new HttpUrl(
            url.secure(),
            url.host(),
            url.port(),
            requestTarget.startsWith("/") ? requestTarget : "/" + requestTarget,
            url.credentials()),
        http.headers());
  }
}
