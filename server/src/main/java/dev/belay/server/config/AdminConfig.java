package dev.belay.server.config;

import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.internal.crypto.Secret;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the admin listener.
 *
 * @param token the admin token, or null if Belay generates one and stores it in the data directory
 * @param sendToken a token that may only send messages and report outcomes
 */
public record AdminConfig(
    ListenAddress listen,
    @Nullable TlsFiles tls,
    @Nullable Secret token,
    @Nullable Secret sendToken) {}
