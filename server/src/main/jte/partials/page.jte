@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.WebApp
@import gg.jte.Content
@param PageLayout layout
@param String title
@param Content subtitle = null
@param Content actions = null
@param String errorMessage = null
@param int refreshSeconds = 0
@param boolean flashMessageOutdated = false
@param Content body
!{WebApp webApp = layout.webApp();}
@template.partials.document(webApp = webApp, title = title + " · " + layout.brand().name(), selector = layout.selector(), body = @`
  <a class="skip-link" href="#main">Skip to the content</a>
  <div class="layout">
    <header class="sidebar"><div>
      <a class="brand" href="${webApp.getHomePath()}">@if(layout.brand().hasLogo())<img src="${webApp.getAssetPath("logo")}" alt="" width="26" height="26">@endif<span>${DisplayFormat.formatText(layout.brand().name())}</span></a>
      @if(layout.brand().tenantName() != null)<p class="identity" id="tenant-name">${DisplayFormat.formatText(layout.brand().tenantName())}</p>@endif
      @if(layout.principal().role() != null)
        !{String userName = DisplayFormat.formatText(layout.principal().name().replaceFirst("^user:", ""));}
        <p class="identity" id="identity"><span class="visually-hidden">Signed in as </span><span class="identity-name" title="${userName}">${userName}</span><span class="visually-hidden">, with the role </span><span class="identity-role">${layout.principal().role().toString()}</span></p>
      @endif
      <%-- The console has too many tabs for a phone's header, so there they open as a popover. --%>
      @if(webApp == WebApp.CONSOLE)<button type="button" class="menu-button" popovertarget="menu">@template.partials.icon(layout, "menu")Menu</button>@endif
      <div id="menu" popover="${webApp == WebApp.CONSOLE ? "auto" : null}">
        <nav aria-label="Sections">
          @for(WebApp.Tab tab : webApp.getTabs())
            @if(layout.can(tab.permission()))<a href="${tab.path()}" aria-current="${layout.isActiveTab(tab) ? "page" : null}">@template.partials.icon(layout, tab.icon())${tab.label()}</a>@endif
          @endfor
        </nav>
        <div class="sidebar-actions">
          <button type="button" data-switch-theme>@template.partials.icon(layout, "theme")<span>Switch theme</span></button>
          @template.partials.form(layout = layout, action = webApp.getBasePath() + "/sign-out", body = @`<button>@template.partials.icon(layout, "sign-out")<span>Sign out</span></button>`)
        </div>
      </div>
    </div></header>
    <main id="main" tabindex="-1" data-refresh-seconds="${refreshSeconds}">
      <div class="heading-row">
        <div><h1>${title}</h1>@if(subtitle != null)<p>${subtitle}</p>@endif</div>
        @if(actions != null)<div class="row">${actions}</div>@endif
      </div>
      <p id="stale-warning" class="callout warn" role="alert" hidden><strong>This page is out of date.</strong> <span></span></p>
      @if(layout.flashMessage() != null && !flashMessageOutdated)<p id="flash-message" class="callout good" role="status">${layout.flashMessage()}</p>@endif
      @if(errorMessage != null)<p class="callout bad" role="alert">${errorMessage}</p>@endif
      ${body}
    </main>
  </div>
`)
