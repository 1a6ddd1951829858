/** The exception for an invalid configuration. */
@NullMarked
package dev.belay.config;

import org.jspecify.annotations.NullMarked;
