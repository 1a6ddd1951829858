@import dev.belay.model.operations.BulkAction
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import java.util.Optional
@param PageLayout layout
@param BulkAction.Kind kind
@param Optional<BulkAction> partialResult
@template.partials.page(layout = layout, refreshSeconds = 1, title = DisplayFormat.toSentenceCase(kind.toString()), subtitle = @`Nothing has changed yet.`, body = @`
  <noscript><meta http-equiv="refresh" content="1"></noscript>
  <section class="card">
    @template.partials.emptyState(layout = layout, icon = "actions", title = "Counting the matching " + (kind == BulkAction.Kind.ERASE ? "events" : "deliveries"), description = @`This can take a while in a large database. The page refreshes automatically.`)
    @if(partialResult.isPresent())
      <p class="padded row"><progress value="${partialResult.get().phasePercent()}" max="100" aria-label="Share of the stored events that has been searched"></progress><span class="muted">${partialResult.get().phasePercent()}% searched, ${DisplayFormat.formatCount(partialResult.get().count(), "match", "matches")} so far</span></p>
    @endif
  </section>
`)
