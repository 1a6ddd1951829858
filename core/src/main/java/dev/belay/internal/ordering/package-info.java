/** The rules that order the events of one key. */
@NullMarked
package dev.belay.internal.ordering;

import org.jspecify.annotations.NullMarked;
