package dev.belay.internal.sending;

import dev.belay.internal.store.tenant.EventTypeRepository;
import dev.belay.internal.store.tenant.MessageVisibility;
import dev.belay.internal.tenant.EventTypeSchemas;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.OpenApiEventTypeReader;
import dev.belay.internal.tenant.OptimisticUpdate;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.UpsertResult;
import dev.belay.sending.EventTypeService;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Validates and stores event types. */
final class DefaultEventTypeService implements EventTypeService {
  private static final int MAX_DESCRIPTION_LENGTH = 16 << 10;
  private static final int MAX_SCHEMAS_LENGTH = 128 << 10;

  private final EventTypeRepository repository;

  private final MessageVisibility visibility;

  DefaultEventTypeService(SendingContext context, MessageVisibility visibility) {
    this.visibility = visibility;
    this.repository = context.store().getEventTypeRepository();
  }

  @Override
  public EventType getEventType(String name) {
    return visibility.findEventType(name).orElseThrow(() -> createNotFoundException(name));
  }

  @Override
  public Page<EventType> listEventTypes(PageRequest pageRequest, boolean includeArchived) {
    FieldValidator.validateName(PageRequest.CURSOR_FIELD, pageRequest.cursor());
    return repository.list(pageRequest, includeArchived, visibility.getHiddenTypes());
  }

  @Override
  public EventType createEventType(String name, EventTypeSettings settings) {
    return saveEventType(
            name,
            currentSettings -> {
              if (currentSettings.filter(existing -> !existing.archived()).isPresent()) {
                throw OperationException.conflict(
                    "The event type \"" + name + "\" exists already.");
              }
              return settings;
            })
        .value();
  }

  @Override
  public UpsertResult<EventType> upsertEventType(String name, EventTypeSettings settings) {
    return saveEventType(name, _ -> settings);
  }

  @Override
  public EventType updateEventType(String name, UnaryOperator<EventTypeSettings> updater) {
    return saveEventType(
            name,
            currentSettings ->
                updater.apply(currentSettings.orElseThrow(() -> createNotFoundException(name))))
        .value();
  }

  @Override
  public Map<String, EventTypeSettings> importOpenApi(
      String document, boolean archivesOthers, boolean isDryRun) {
    Map<String, EventTypeSettings> importedByName = OpenApiEventTypeReader.readEventTypes(document);
    importedByName.forEach(DefaultEventTypeService::validateImportedType);
    var updatersByName =
        new LinkedHashMap<String, Function<Optional<EventTypeSettings>, EventTypeSettings>>();
    importedByName.forEach((name, imported) ->
        updatersByName.put(
            name,
            current ->
                current.map(stored -> mergeImportedType(stored, imported)).orElse(imported)));
    if (archivesOthers) {
      repository
          .listActiveNames()
          .forEach(name ->
              updatersByName.putIfAbsent(
                  name,
                  current ->
                      current.orElseThrow(() -> createNotFoundException(name)).asArchived()));
    }
    var settingsByName = new LinkedHashMap<String, EventTypeSettings>();
    updatersByName.forEach((name, updater) ->
        settingsByName.put(
            name, validateSettings(updater.apply(repository.find(name).map(EventType::settings)))));
    if (!isDryRun) {
      updatersByName.forEach(this::saveEventType);
    }
    return settingsByName;
  }

  /** Keeps what the document omits. Clearing the flags would show a type to every tenant. */
  private static EventTypeSettings mergeImportedType(
      EventTypeSettings stored, EventTypeSettings imported) {
    String schemas =
        imported.schemas() == null
            ? stored.schemas()
            : stored.schemas() == null
                ? imported.schemas()
                : EventTypeSchemas.replaceNewestSchema(stored.schemas(), imported.schemas());
    return new EventTypeSettings(
        imported.description().isEmpty() ? stored.description() : imported.description(),
        schemas,
        false,
        imported.deprecated(),
        imported.groupName() == null ? stored.groupName() : imported.groupName(),
        imported.featureFlags().isEmpty() ? stored.featureFlags() : imported.featureFlags());
  }

  private static void validateImportedType(String name, EventTypeSettings settings) {
    try {
      FieldValidator.validatePathSegment("name", name);
      Optional.ofNullable(validateSettings(settings).schemas())
          .ifPresent(EventTypeSchemas::validateSchemas);
    } catch (OperationException exception) {
      throw OperationException.invalidField(
          "spec",
          "has the invalid webhook \"%s\": %s"
              .formatted(LogSanitizer.sanitize(name, 100), exception.getMessage()));
    }
  }

  @Override
  public void deleteEventType(String name) {
    if (!repository.delete(name)) {
      throw createNotFoundException(name);
    }
  }

  private UpsertResult<EventType> saveEventType(
      String name, Function<Optional<EventTypeSettings>, EventTypeSettings> updater) {
    FieldValidator.validatePathSegment("name", name);
    return OptimisticUpdate.retryOnConflict(
        "event type",
        () -> {
          Optional<EventTypeSettings> current = repository.find(name).map(EventType::settings);
          EventTypeSettings settings = validateSettings(updater.apply(current));
          // Unchanged schemas are not validated again, so that any stored type can be archived.
          if (settings.schemas() != null
              && !settings.schemas().equals(current.map(EventTypeSettings::schemas).orElse(null))) {
            EventTypeSchemas.validateSchemas(settings.schemas());
          }
          return repository.saveIfUnchanged(name, current.orElse(null), settings);
        });
  }

  private static EventTypeSettings validateSettings(EventTypeSettings settings) {
    FieldValidator.validateLength("description", settings.description(), MAX_DESCRIPTION_LENGTH);
    FieldValidator.validateLength("schemas", settings.schemas(), MAX_SCHEMAS_LENGTH);
    FieldValidator.validateLength(
        "groupName", settings.groupName(), FieldValidator.MAX_NAME_LENGTH);
    FieldValidator.validateLabels("featureFlags", settings.featureFlags());
    return settings;
  }

  private static OperationException createNotFoundException(String name) {
    return OperationException.notFound("event type", name);
  }
}
