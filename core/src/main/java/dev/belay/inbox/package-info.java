/** The transactional inbox and outbox. */
@NullMarked
package dev.belay.inbox;

import org.jspecify.annotations.NullMarked;
