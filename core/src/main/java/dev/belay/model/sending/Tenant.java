package dev.belay.model.sending;

import java.time.Instant;

/** A customer that receives webhooks. The sending API calls it an application. */
public record Tenant(String id, TenantSettings settings, Instant createdAt, Instant updatedAt) {}
