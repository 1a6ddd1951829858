@import dev.belay.model.operations.BulkAction
@import dev.belay.server.console.ListFilters
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@param PageLayout layout
@param BulkAction action
@param ListFilters filters
@param String reason
@param String rate
@param boolean ignoreOrder
@param boolean rerun
@param String errorMessage = null
!{boolean isReplay = action.kind() == BulkAction.Kind.REPLAY;}
!{String verb = DisplayFormat.toSentenceCase(action.kind().toString());}
!{boolean isBackfill = action.to() != null;}
!{String state = action.filter().getOrDefault("state", isBackfill || action.filter().containsKey("unrouted") || action.filter().containsKey("event_id") ? "" : "dead");}
!{String selectionLabel = state.isEmpty() ? DisplayFormat.formatCount(action.count(), "event", "events") + (isBackfill ? " to " + action.to() : "") : state.equals("dead") ? DisplayFormat.formatCount(action.count(), "dead letter", "dead letters") : DisplayFormat.formatCount(action.count(), state + " delivery", state + " deliveries");}
@template.partials.page(layout = layout, title = verb + " " + selectionLabel, errorMessage = errorMessage, subtitle = @`Nothing has changed yet. The action applies only to the ${isBackfill ? "events" : "deliveries"} counted here.`, body = @`
  @template.partials.form(layout = layout, action = "/console/actions/" + action.kind(), cssClasses = "card narrow", body = @`
    <input type="hidden" name="preview" value="${action.preview()}">
    @if(isBackfill)<input type="hidden" name="to" value="${action.to()}">@endif
    @if(!action.filter().isEmpty())
      <dl class="properties">@template.console.partials.actionFilterFields(filters)</dl>
    @endif
    <div class="padded stack">
      @if(action.count() == 0 && isBackfill)
        <p class="callout plain">Nothing matches. An event is not selected if it already has a delivery to ${action.to()}, is not among its types, or is a tenant’s message.</p>
      @elseif(action.count() == 0)
        <p class="callout plain">Nothing matches. These deliveries may already have been replayed or discarded: see the <a href="/console/actions">actions</a>.</p>
      @else
        @if(isBackfill)
          <p class="callout info">Each event gets a delivery to ${action.to()}, and no other destination receives anything. Events that already have a delivery to it are not counted, and are not sent again.</p>
        @elseif(isReplay)
          <p class="callout info">Each event is sent again with the same <code>belay-id</code> header, so the receiver can detect a duplicate.</p>
        @else
          <p class="callout warn">Belay makes no more attempts, and unblocks later events with the same ordering keys. You can still replay these deliveries until their retention period ends.</p>
        @endif
        <label>Reason<input name="reason" value="${reason}" maxlength="1000" placeholder="${isBackfill ? "The new service needs last week’s events" : isReplay ? "The checkout bug is fixed" : "These were test orders"}" required autofocus><small>The reason is recorded in each event’s timeline.</small></label>
        @if(isReplay && action.count() > 1)
          <label>Rate limit<input name="rate" value="${rate}" placeholder="As fast as the destination allows"><small>Such as 50/s, 0.5/s or 10/min.</small></label>
        @endif
        @if(action.stale() > 0)
          <label class="checkbox-field"><input type="checkbox" name="ignore_order" value="true" checked="${ignoreOrder}">Ignore order, and send the ${DisplayFormat.formatCount(action.stale(), "stale event", "stale events")} too<small>A newer event with the same key was delivered. Otherwise the destination’s <code>stale</code> setting applies.</small></label>
        @endif
        @if(action.alreadyApplied() > 0)
          <label class="checkbox-field"><input type="checkbox" name="rerun" value="true" checked="${rerun}">Rerun the handler for the ${DisplayFormat.formatCount(action.alreadyApplied(), "event", "events")} that it already applied<small>Otherwise the handler does not run again.</small></label>
        @endif
        <div class="row"><button class="${isReplay ? "primary" : "danger"}">${verb} ${selectionLabel}</button><a class="button" href="${isBackfill ? "/console/events" : "/console/dead"}">Cancel</a></div>
      @endif
    </div>
  `)
`)
