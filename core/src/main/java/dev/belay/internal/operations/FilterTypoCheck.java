package dev.belay.internal.operations;

import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.SearchRepository;
import dev.belay.internal.store.tenant.TenantRepository;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.SearchFilter;
import java.time.Instant;
import java.util.function.Predicate;

/**
 * Rejects a filter that can match nothing because of a typo. For an erasure or an export, an empty
 * result would be taken for proof that no data is stored.
 *
 * @param isSourceDefined tests the name of a source
 */
record FilterTypoCheck(StoreContext store, Predicate<String> isSourceDefined) {
  /** Throws {@link OperationException} if {@code filter} has such a typo. Blocks. */
  void validateFilter(SearchFilter filter) {
    Instant since = filter.since();
    Instant until = filter.until();
    if (since != null && until != null && since.isAfter(until)) {
      throw OperationException.invalid("since (%s) is after until (%s).".formatted(since, until));
    }
    String source = filter.source();
    if (source != null
        && !isSourceDefined.test(source)
        && !hasEvents(SearchFilter.builder().source(source).build())) {
      throw OperationException.invalid(
          "source is \"%s\", but no source and no stored event has that name."
              .formatted(LogSanitizer.sanitize(source, 60)));
    }
    String tenant = filter.tenant();
    if (tenant != null
        && !hasTenant(tenant)
        && !hasEvents(SearchFilter.builder().tenant(tenant).build())) {
      throw OperationException.invalid(
          "tenant is \"%s\", but no tenant has that id or uid. For a deleted tenant, give its id."
              .formatted(LogSanitizer.sanitize(tenant, 60)));
    }
  }

  private boolean hasEvents(SearchFilter filter) {
    return !new SearchRepository(store.reader(), store.database().getEventIndex())
        .searchEvents(filter, PageRequest.first(1))
        .data()
        .isEmpty();
  }

  private boolean hasTenant(String idOrUid) {
    return store.reader().read(sql -> TenantRepository.find(sql, idOrUid)).isPresent();
  }
}
