@import dev.belay.internal.access.ApiKey
@import dev.belay.model.Page
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.Severity
@import java.time.Instant
@import java.util.Map
@param PageLayout layout
@param Page<ApiKey> page
@template.partials.page(layout = layout, title = "API keys", subtitle = @`Each key has one role. Belay stores only a hash of its token.`, actions = @`
  <a class="button primary" href="/console/keys/_new">Create a key</a>
`, body = @`
  <section class="card">
    @if(page.data().isEmpty())
      @template.partials.emptyList(layout = layout, icon = "keys", title = "No API keys", description = @`Give each person and each program its own key, so that it can do only what it needs, and the audit log can name it.`)
    @else
      <div class="scroll"><table>
        <thead><tr><th>Name</th><th class="hide-on-mobile">Role</th><th>State</th><th class="hide-on-mobile">Expires</th><th class="hide-on-tablet">Created</th><th><span class="visually-hidden">Actions</span></th></tr></thead>
        <tbody>
        @for(ApiKey key : page.data())
          !{boolean isActive = key.isActiveAt(Instant.now());}
          !{String name = DisplayFormat.formatText(key.name());}
          !{String roleText = key.role() + (key.destinations().isEmpty() ? "" : " of " + String.join(", ", key.destinations()));}
          <tr id="${key.id()}">
            <td class="wrap">
              <strong>${name}</strong>
              <span class="row-detail mono hide-on-mobile">${key.id()}</span>
              <span class="row-detail mobile-only">${roleText}@if(isActive && key.expiresAt() != null), expires @template.partials.relativeTime(key.expiresAt())@endif</span>
            </td>
            <td class="hide-on-mobile">${roleText}</td>
            <td>@template.partials.badge(severity = isActive ? Severity.GOOD : key.revokedAt() == null ? Severity.WARN : Severity.PLAIN, text = isActive ? "active" : key.revokedAt() == null ? "expired" : "revoked")</td>
            <td class="hide-on-mobile muted">@if(key.revokedAt() != null)–@elseif(key.expiresAt() == null)Never@else@template.partials.absoluteTime(key.expiresAt())@endif</td>
            <td class="hide-on-tablet muted">@template.partials.relativeTime(key.createdAt())</td>
            <td><div class="row end">
              <a class="button hide-on-mobile" href="${UrlEncoding.buildUrl("/console/audit-log", Map.of("actor", key.id()))}" aria-label="Activity of ${name}">Activity</a>
              @if(isActive)
                !{String consequence = key.id().equals(layout.principal().id()) ? "You are signed in with it, so you will be signed out." : "Its clients and its console sessions lose access at once.";}
                @template.partials.form(layout = layout, action = "/console/keys/" + key.id() + "/revoke", confirmation = "Revoke the key “" + name + "”? " + consequence + " This cannot be undone.", body = @`<button class="danger" aria-label="Revoke ${name}">Revoke</button>`)
              @endif
            </div></td>
          </tr>
        @endfor
        </tbody>
      </table></div>
      @template.partials.nextPageLink("/console/keys", Map.of(), page.next())
    @endif
  </section>
`)
