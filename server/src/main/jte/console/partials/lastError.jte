@import dev.belay.model.operations.DestinationError
@import dev.belay.server.web.DisplayFormat
@param DestinationError error
Last error (<time datetime="${error.at().toString()}" title="${DisplayFormat.formatTime(error.at())}">${DisplayFormat.formatRelativeTime(error.at())}</time>): ${DisplayFormat.formatText(error.message())}
