/** Loads, verifies and rotates the master key, which encrypts stored secrets. */
@NullMarked
package dev.belay.internal.masterkey;

import org.jspecify.annotations.NullMarked;
