/** Parses YAML into a tree whose errors have line numbers. */
@NullMarked
package dev.belay.internal.config.yaml;

import org.jspecify.annotations.NullMarked;
