/** Spring Boot auto-configuration. */
@NullMarked
package dev.belay.spring;

import org.jspecify.annotations.NullMarked;
