@import dev.belay.server.web.PageLayout
@param PageLayout layout
@template.partials.page(layout = layout, title = "The form was already submitted", body = @`
  <meta http-equiv="refresh" content="1">
  <section class="card">
    @template.partials.emptyState(layout = layout, icon = "actions", title = "Waiting for the first submission", description = @`Its result will appear here. If the server restarted during the submission, no result will appear: check whether the change was applied.`)
  </section>
`)
