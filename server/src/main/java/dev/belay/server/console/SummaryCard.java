package dev.belay.server.console;

import dev.belay.server.web.Severity;

/** A labeled value in the summary row at the top of a page. */
public record SummaryCard(String label, String value, String detail, Severity severity) {}
