/** Creates, verifies and revokes API keys. */
@NullMarked
package dev.belay.internal.apikey;

import org.jspecify.annotations.NullMarked;
