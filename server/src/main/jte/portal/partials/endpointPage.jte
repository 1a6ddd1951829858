@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.EndpointSettings
@import dev.belay.model.sending.PortalAccess
@import dev.belay.model.sending.PortalPermission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import gg.jte.Content
@param PageLayout layout
@param PortalAccess access
@param Endpoint endpoint
@param String section = ""
@param int refreshSeconds = 0
@param String errorMessage = null
@param Content body
!{String path = PageUrls.forEndpoint(endpoint.id());}
!{EndpointSettings settings = endpoint.settings();}
@template.partials.page(layout = layout, refreshSeconds = refreshSeconds, errorMessage = errorMessage, title = settings.description().isEmpty() ? "Endpoint" : DisplayFormat.formatText(settings.description()), subtitle = @`<span class="mono">${DisplayFormat.formatEndpoint(endpoint)}</span>`, actions = @`
  @if(section.isEmpty() && access.hasPermission(PortalPermission.MANAGE_ENDPOINT))
    <a class="button" href="${path}/edit">Edit</a>
    @template.partials.form(layout = layout, action = path + (settings.disabled() ? "/enable" : "/disable"), body = @`<button>${settings.disabled() ? "Enable" : "Disable"}</button>`)
    @template.partials.form(layout = layout, action = path + "/delete", confirmation = "Delete this endpoint? Its pending messages will not be sent.", body = @`<button class="danger">Delete</button>`)
  @endif
`, body = @`
  !{boolean canTransform = access.hasPermission(PortalPermission.MANAGE_TRANSFORMATIONS);}
  !{boolean canManage = access.hasPermission(PortalPermission.MANAGE_ENDPOINT);}
  @if(!endpoint.isPolling() && (canTransform || canManage))
    <nav class="tabs" aria-label="Endpoint">
      <a href="${path}" aria-current="${section.isEmpty() ? "page" : null}">Overview</a>
      @if(canTransform)<a href="${path}/transformation" aria-current="${section.equals("transformation") ? "page" : null}">Transformation</a>@endif
      @if(canManage)<a href="${path}/authentication" aria-current="${section.equals("authentication") ? "page" : null}">Authentication</a>@endif
    </nav>
  @endif
  ${body}
`)
