package dev.belay.server.portal;

import dev.belay.internal.tenant.EventTypeDocumentation;
import dev.belay.model.sending.EventType;
import dev.belay.sending.SendingService;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The portal pages that describe the event types that a tenant can subscribe to. */
record EventCatalogPages(SendingService sending) {

  /** Groups the types by {@code groupName}, which is empty for those that have none. */
  PageResponse listEventTypes(PageRequestContext request) {
    return PageResponse.ofTemplate("portal/eventTypes")
        .with(
            "typesByGroup",
            sending.createPortalReader(request.getPortalAccess()).listEventTypes().stream()
                .collect(
                    Collectors.groupingBy(
                        type -> Objects.requireNonNullElse(type.settings().groupName(), "").strip(),
                        () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
                        Collectors.toList())));
  }

  PageResponse showEventType(PageRequestContext request) {
    EventType type =
        sending
            .createPortalReader(request.getPortalAccess())
            .getEventType(request.getPathParameter("type"));
    return PageResponse.ofTemplate("portal/eventType")
        .with("type", type)
        .with("documentation", EventTypeDocumentation.of(type));
  }
}
