@import dev.belay.model.Page
@import dev.belay.model.sending.PortalMessage
@import dev.belay.server.portal.MessageState
@import dev.belay.server.web.PageLayout
@param PageLayout layout
@param Page<PortalMessage> messages
@param MessageState state
@param String errorMessage = null
@template.partials.page(layout = layout, title = "Messages", subtitle = @`Every webhook message that was created for your account.`, errorMessage = errorMessage, body = @`
  <form class="card padded search" action="/portal/messages" role="search">
    <input type="search" name="q" aria-label="Search" placeholder="Message ID (the webhook-id header) or event ID" spellcheck="false" autocapitalize="off">
    <button class="primary">Search</button>
  </form>
  @template.portal.partials.messageList(layout = layout, path = "/portal/messages", heading = "To all endpoints", messages = messages, state = state, emptyDescription = @`Messages appear here as they are sent. Open an <a href="/portal/endpoints">endpoint</a> to send it a test.`)
`)
