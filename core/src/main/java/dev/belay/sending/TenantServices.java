package dev.belay.sending;

/** The services whose results depend on the event types that the caller may see. */
public record TenantServices(
    EventTypeService eventTypes, EndpointService endpoints, MessageService messages) {}
