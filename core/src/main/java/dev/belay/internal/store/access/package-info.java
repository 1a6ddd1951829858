/** Stores API keys and the audit log. */
@NullMarked
package dev.belay.internal.store.access;

import org.jspecify.annotations.NullMarked;
