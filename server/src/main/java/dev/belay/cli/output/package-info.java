/** Terminal output. */
@NullMarked
package dev.belay.cli.output;

import org.jspecify.annotations.NullMarked;
