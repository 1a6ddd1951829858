@import dev.belay.server.login.SingleSignOnRoutes
@import dev.belay.server.web.WebApp
@param String nextPath
@param boolean hasSingleSignOn = false
@param String sessionCheckUrl = null
@param String errorMessage = null
@param boolean tokenRejected = false
@param boolean formRejected = false
@template.partials.document(webApp = WebApp.CONSOLE, title = "Sign in · Belay", body = @`
  <main class="standalone">
    <h1 class="brand"><img src="${WebApp.CONSOLE.getAssetPath("icon.svg")}" alt="" width="32" height="32">Sign in to Belay</h1>
    @if(formRejected)<p class="callout bad" role="alert">Your session ended, so the form was not submitted and nothing was changed. Sign in, then submit it again.</p>@endif
    @if(tokenRejected)<p class="callout bad" role="alert">That is neither the admin token nor an active API key.</p>@endif
    @if(errorMessage != null)<p class="callout bad" role="alert">${errorMessage}</p>@endif
    @if(hasSingleSignOn)
      <form class="card padded stack" method="post" action="${SingleSignOnRoutes.START_PATH}">
        <input type="hidden" name="next" value="${nextPath}">
        <button class="primary" autofocus="${!tokenRejected}">Continue with single sign-on</button>
      </form>
    @endif
    <form class="card padded stack" method="post" action="${WebApp.CONSOLE.getSignInPath()}" data-sign-in data-session-check-url="${sessionCheckUrl}">
      <input type="hidden" name="next" value="${nextPath}">
      <label>Admin token or API key<input type="password" name="token" autocomplete="current-password" required autofocus="${!hasSingleSignOn || tokenRejected}"></label>
      <button class="${hasSingleSignOn ? null : "primary"}">Sign in</button>
      <p class="muted small">Use an API key, or <code>admin.token</code> from the configuration. If that is not set, use the content of <code>admin-token</code> in the data directory.</p>
    </form>
  </main>
`)
