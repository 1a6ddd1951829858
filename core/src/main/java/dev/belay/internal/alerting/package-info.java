/** Evaluates alert rules and sends notifications. */
@NullMarked
package dev.belay.internal.alerting;

import org.jspecify.annotations.NullMarked;
