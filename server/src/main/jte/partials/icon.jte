@import dev.belay.server.web.PageLayout
@param PageLayout layout
@param String name
<svg class="icon" aria-hidden="true"><use href="${layout.webApp().getAssetPath("icons.svg#" + name)}"></use></svg>
