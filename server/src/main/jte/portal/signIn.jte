@import dev.belay.server.web.WebApp
@param String nextPath
@param String sessionCheckUrl = null
@param boolean tokenRejected = false
@param boolean formRejected = false
@template.partials.document(webApp = WebApp.PORTAL, title = "Webhooks", body = @`
  <main class="standalone">
    <form class="card padded stack" method="post" action="${WebApp.PORTAL.getSignInPath()}" data-sign-in data-session-check-url="${sessionCheckUrl}">
      <input type="hidden" name="token">
      <input type="hidden" name="next" value="${nextPath}">
      <h1>${tokenRejected ? "This link has expired" : "Your webhooks"}</h1>
      @if(formRejected)<p class="callout bad" role="alert">Your session ended, so the form was not submitted and nothing was changed.</p>@endif
      <p class="muted">This portal opens from a short-lived link. Go back to the application that sent you here, and open it from there.</p>
      <noscript>The portal requires JavaScript.</noscript>
    </form>
  </main>
`)
