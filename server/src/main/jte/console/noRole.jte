@import dev.belay.internal.text.LogSanitizer
@import dev.belay.server.oidc.OidcUser
@import dev.belay.server.web.WebApp
@param OidcUser user
@param String groupsClaim
!{int maxListedGroups = 50;}
@template.partials.document(webApp = WebApp.CONSOLE, title = "No role · Belay", body = @`
  <main class="standalone">
    <div class="card padded stack">
      <h1>You have no role in Belay</h1>
      <p class="wrap">Your identity provider signed you in as <strong>${user.name()}</strong>, but none of your groups has a role. Ask an administrator for access.</p>
      <h2>For the administrator</h2>
      @if(user.hasGroupOverage())
        <p class="muted">The provider omitted the groups, because this user has too many. In Entra ID, send only the groups that are assigned to the application, or use app roles with <code>groups-claim: roles</code>.</p>
      @elseif(user.groups() == null)
        <p class="muted wrap">The provider sent no ${groupsClaim.equals("email") ? "verified " : ""}claim <code>${groupsClaim}</code>. Add the user to a group, add the claim at the provider, or set <code>admin.oidc.groups-claim</code> and <code>admin.oidc.scopes</code>.</p>
      @elseif(user.groups().isEmpty())
        <p class="muted wrap">The claim <code>${groupsClaim}</code> has no groups. Add the user to a group in <code>admin.oidc.roles</code>.</p>
      @else
        <p class="muted wrap"><code>admin.oidc.roles</code> has none of these values of the claim <code>${groupsClaim}</code>. They must match exactly.</p>
        <ul class="wrap">
          @for(String group : user.groups().stream().limit(maxListedGroups).toList())<li><code>${LogSanitizer.sanitize(group, 200)}</code></li>@endfor
          @if(user.groups().size() > maxListedGroups)<li>and ${user.groups().size() - maxListedGroups} more</li>@endif
        </ul>
      @endif
      <a class="button" href="${WebApp.CONSOLE.getSignInPath()}">Back to sign-in</a>
    </div>
  </main>
`)
