@import dev.belay.model.Page
@import dev.belay.model.operations.MissingOutcome
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.Map
@param PageLayout layout
@param Map<String, String> filters
@param Page<MissingOutcome> page
@template.partials.page(layout = layout, title = "Missing outcomes", subtitle = @`Deliveries whose receiver responded with 2xx, but did not report a business outcome before the deadline.`, body = @`
  <section class="card">
    @if(page.data().isEmpty())
      @template.partials.emptyList(layout = layout, icon = "deliveries", title = "No outcome is overdue", description = @`To require an outcome, set <code>outcome-within: 10m</code> on a destination. Its receiver must then respond with a <code>belay-outcome</code> header, or report the outcome through the admin API.`)
    @else
      <div class="scroll"><table>
        <thead><tr><th>Type</th><th>Destination</th><th class="hide-on-mobile">Ordering key</th><th class="number">Delivered</th></tr></thead>
        <tbody>
        @for(MissingOutcome missingOutcome : page.data())
          <tr>
            <td><a class="primary-link truncate" href="${PageUrls.forEvent(missingOutcome.eventId())}">${missingOutcome.type() == null ? "(no type)" : DisplayFormat.formatText(missingOutcome.type())}</a><span class="row-detail mono mobile-only">${missingOutcome.key() == null ? missingOutcome.eventId().toString() : DisplayFormat.formatText(missingOutcome.key())}</span></td>
            <td><span class="truncate">${missingOutcome.destination()}</span></td>
            <td class="hide-on-mobile mono"><span class="truncate">${DisplayFormat.formatText(missingOutcome.key())}</span></td>
            <td class="number muted">@template.partials.relativeTime(missingOutcome.deliveredAt())</td>
          </tr>
        @endfor
        </tbody>
      </table></div>
      @template.partials.nextPageLink("/console/deliveries/missing-outcomes", filters, page.next())
    @endif
  </section>
`)
