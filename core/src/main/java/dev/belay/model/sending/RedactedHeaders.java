package dev.belay.model.sending;

import java.util.List;
import java.util.Map;

/** An endpoint's custom headers, without the values of those whose names suggest credentials. */
public record RedactedHeaders(Map<String, String> visibleHeaders, List<String> sensitiveNames) {}
