/** The keys that sign requests in the Standard Webhooks format. */
@NullMarked
package dev.belay.internal.signing;

import org.jspecify.annotations.NullMarked;
