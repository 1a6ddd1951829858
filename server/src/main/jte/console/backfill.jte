@import dev.belay.server.console.ListFilters
@import dev.belay.server.web.PageLayout
@import java.util.List
@param PageLayout layout
@param ListFilters filters
@param List<String> destinationNames
@template.partials.page(layout = layout, title = "Replay to a destination", subtitle = @`Backfill a new service with the stored events that it never had.`, body = @`
  <form class="card narrow" action="/console/actions/replay">
    <dl class="properties">
      @if(filters.values().isEmpty())<dt>Events</dt><dd>All stored events</dd>@endif
      @template.console.partials.actionFilterFields(filters)
    </dl>
    <input type="hidden" name="backfill" value="true">
    <div class="padded stack">
      <label>Destination<select name="to" required autofocus>
        <option value="">Choose a destination</option>
        @for(String name : destinationNames)<option>${name}</option>@endfor
      </select><small>The next page counts the events, and asks for confirmation.</small></label>
      <div class="row"><button class="primary">Continue</button><a class="button" href="/console/events">Cancel</a></div>
    </div>
  </form>
`)
