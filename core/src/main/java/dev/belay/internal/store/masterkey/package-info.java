/** Stores which master keys are in use, and re-encrypts the columns that they protect. */
@NullMarked
package dev.belay.internal.store.masterkey;

import org.jspecify.annotations.NullMarked;
