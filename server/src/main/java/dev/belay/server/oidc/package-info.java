/** The OpenID Connect client, which is loaded only if {@code admin.oidc} is set. */
@NullMarked
package dev.belay.server.oidc;

import org.jspecify.annotations.NullMarked;
