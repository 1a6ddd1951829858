package dev.belay.server.admin;

import dev.belay.model.Page;
import dev.belay.model.ScanProgress;
import dev.belay.model.operations.MatchCount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Page} of events or deliveries.
 *
 * @param total null unless the request has {@code total=true}
 */
record SearchResponse<T>(
    List<T> data,
    @Nullable String next,
    @Nullable String previous,
    @Nullable ScanProgress scan,
    @Nullable MatchCount total) {
  SearchResponse(Page<T> page, @Nullable MatchCount total) {
    this(page.data(), page.next(), page.previous(), page.scan(), total);
  }
}
