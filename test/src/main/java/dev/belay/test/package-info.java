/** Support for the tests of an application that embeds Belay. Start with {@code TestBelay}. */
@NullMarked
package dev.belay.test;

import org.jspecify.annotations.NullMarked;
