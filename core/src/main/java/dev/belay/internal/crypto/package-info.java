/** Hashes, signing keys and secrets. */
@NullMarked
package dev.belay.internal.crypto;

import org.jspecify.annotations.NullMarked;
