package dev.belay.server.config;

import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.internal.event.DatabaseLocation;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a CLI command needs to connect to a running server. {@code admin.sendToken()}
 * is always null.
 */
public record ServerConnectionConfig(
    ListenAddress listen, @Nullable TlsFiles tls, AdminConfig admin, DatabaseLocation database) {}
