package dev.belay.model.sending;

/** A stored value, and whether it was newly created. */
public record UpsertResult<T>(T value, boolean created) {}
