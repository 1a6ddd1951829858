/** Reads values from a request's headers, query and body. */
@NullMarked
package dev.belay.internal.provider.request;

import org.jspecify.annotations.NullMarked;
