package dev.belay.server.config;

import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.internal.config.EngineConfig;
import org.jspecify.annotations.Nullable;

/**
 * The validated content of a server's {@code belay.yaml}, with defaults applied.
 *
 * @param tls the certificate and key of the public listener, or null for plain HTTP
 * @param oidc the settings of single sign-on, or null if {@code admin.oidc} is not set
 * @param hasProxyKey whether the top-level {@code proxy} is set, even to {@code off}
 */
public record ServerConfig(
    ListenAddress listen,
    @Nullable TlsFiles tls,
    AdminConfig admin,
    @Nullable OidcConfig oidc,
    EngineConfig engine,
    boolean hasProxyKey) {}
