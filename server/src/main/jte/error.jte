@import dev.belay.server.web.WebApp
@param WebApp webApp
@param int status
@param String message
@param String selector = null
@param boolean outcomeUnknown = false
!{String title = status == 404 ? "Not found" : status >= 500 ? "Server error" : "Request rejected";}
@template.partials.document(webApp = webApp, title = title, selector = selector, body = @`
  <main class="standalone">
    <div class="card padded stack">
      <h1>${title}</h1>
      <p class="muted wrap" data-error>${message}</p>
      @if(outcomeUnknown)<p class="muted">The form may have taken effect. Check that first. To submit it again, go back and reload its page.</p>@endif
      <a class="button" href="${webApp.getHomePath()}">Go to the home page</a>
    </div>
  </main>
`)
