@import dev.belay.model.operations.BulkAction
@import dev.belay.server.console.ListFilters
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@param PageLayout layout
@param BulkAction action
@param ListFilters filters
@param String reason
@param String errorMessage = null
!{String selectionLabel = DisplayFormat.formatCount(action.count(), "event", "events");}
!{String eventsUrl = UrlEncoding.buildUrl("/console/events", filters.linkValues());}
@template.partials.page(layout = layout, title = "Erase " + selectionLabel, errorMessage = errorMessage, subtitle = @`Nothing has changed yet. The erasure applies only to the events counted here.`, body = @`
  @template.partials.form(layout = layout, action = "/console/actions/erase", cssClasses = "card narrow", body = @`
    <input type="hidden" name="preview" value="${action.preview()}">
    <dl class="properties">
      @template.console.partials.actionFilterFields(filters)
    </dl>
    <div class="padded stack">
      @if(action.count() == 0)
        <p class="callout plain">Nothing matches. An event that is already erased is not selected: see the <a href="/console/actions">actions</a>.</p>
      @else
        <p class="callout warn">Bodies, headers, queries, keys and stored responses are removed, and open deliveries are discarded. Backups and receivers keep their copies. <a href="${eventsUrl}">Review the events</a> first.</p>
        <label>Reason<input name="reason" value="${reason}" maxlength="1000" placeholder="Erasure request, ticket 4711" required autofocus><small>The reason is kept in the audit log and in each event’s timeline, so leave out personal data. The search text is not kept.</small></label>
        <label class="checkbox-field"><input type="checkbox" name="confirmed" value="true" required>I understand that this cannot be undone</label>
        <div class="row"><button class="danger">Erase ${selectionLabel}</button><a class="button" href="${eventsUrl}">Cancel</a></div>
      @endif
    </div>
  `)
`)
