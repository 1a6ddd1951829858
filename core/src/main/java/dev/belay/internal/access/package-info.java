/** Roles, API keys, and the values of the audit log. */
@NullMarked
package dev.belay.internal.access;

import org.jspecify.annotations.NullMarked;
