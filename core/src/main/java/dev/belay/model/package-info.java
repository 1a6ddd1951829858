/** Records, callbacks and exceptions for receiving and handling events. */
@NullMarked
package dev.belay.model;

import org.jspecify.annotations.NullMarked;
