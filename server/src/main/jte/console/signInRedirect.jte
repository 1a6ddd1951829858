@import dev.belay.server.web.WebApp
@param String url
@template.partials.document(webApp = WebApp.CONSOLE, title = "Signing in · Belay", body = @`
  <main class="standalone">
    <div class="card padded stack">
      <h1>Signing in</h1>
      <a class="button" href="${url}">Continue</a>
    </div>
  </main>
`)
