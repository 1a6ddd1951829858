/** Tenant secrets, publishing and endpoint maintenance. */
@NullMarked
package dev.belay.internal.tenant;

import org.jspecify.annotations.NullMarked;
