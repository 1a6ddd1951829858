/** Records for tenants, endpoints and their messages. */
@NullMarked
package dev.belay.model.sending;

import org.jspecify.annotations.NullMarked;
