/** Signature schemes and their keys. */
@NullMarked
package dev.belay.internal.provider.signature;

import org.jspecify.annotations.NullMarked;
