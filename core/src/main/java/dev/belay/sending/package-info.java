/** Tenants, their endpoints, and the messages that are sent to them. */
@NullMarked
package dev.belay.sending;

import org.jspecify.annotations.NullMarked;
