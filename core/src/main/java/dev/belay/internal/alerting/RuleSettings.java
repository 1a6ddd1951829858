package dev.belay.internal.alerting;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one alert rule.
 *
 * @param window zero for a rule that evaluates only the current state
 * @param repeatInterval how often the notification is repeated while the alert fires, or null for
 *     never
 */
public record RuleSettings(double threshold, Duration window, @Nullable Duration repeatInterval) {}
