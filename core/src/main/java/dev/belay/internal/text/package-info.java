/** Formats and sanitizes text. */
@NullMarked
package dev.belay.internal.text;

import org.jspecify.annotations.NullMarked;
