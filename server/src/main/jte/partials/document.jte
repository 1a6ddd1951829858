@import dev.belay.server.web.WebApp
@import gg.jte.Content
@param WebApp webApp
@param String title
@param String selector = null
@param Content body
<!doctype html>
<html lang="en" data-session="${selector}">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="robots" content="noindex">
  <title>${title}</title>
  <link rel="icon" href="${webApp.getAssetPath(webApp == WebApp.PORTAL ? "logo" : "icon.svg")}">
  <link rel="stylesheet" href="${webApp.getAssetPath("console.css")}">
  @if(webApp == WebApp.CONSOLE)<link rel="stylesheet" href="${webApp.getAssetPath("lists.css")}">@endif
  @if(webApp == WebApp.PORTAL)
    <link rel="stylesheet" href="${webApp.getAssetPath("portal.css")}">
    <link rel="stylesheet" href="${webApp.getAssetPath("brand.css")}">
  @endif
  <script src="${webApp.getAssetPath("console.js")}"></script>
  <script src="${webApp.getAssetPath("refresh.js")}" type="module"></script>
  <script src="${webApp.getAssetPath("forms.js")}" type="module"></script>
  @if(webApp == WebApp.PORTAL)
    <script src="${webApp.getAssetPath("portal.js")}"></script>
    <script src="${webApp.getAssetPath("frame.js")}" type="module"></script>
    <script src="${webApp.getAssetPath("editor.js")}" type="module"></script>
  @endif
</head>
<body>
${body}
</body>
</html>
