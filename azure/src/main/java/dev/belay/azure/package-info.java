/** Service Bus destinations and workers, and Azure Functions. */
@NullMarked
package dev.belay.azure;

import org.jspecify.annotations.NullMarked;
