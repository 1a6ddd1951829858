package dev.belay.server.portal;

import dev.belay.model.OperationException;
import dev.belay.model.Rate;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.server.web.DisplayFormat;
import dev.belay.server.web.PageRequestContext;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of the endpoint form, as the user entered them. */
public record EndpointForm(
    String url,
    String description,
    List<String> eventTypes,
    String channels,
    String rate,
    NameValueRows headers) {
  private static final int MAX_RATE = 65_535;

  static EndpointForm of(EndpointSettings settings, NameValueRows headers) {
    return new EndpointForm(
        settings.url(),
        settings.description(),
        settings.eventTypes(),
        String.join(", ", settings.channels()),
        Objects.toString(settings.rate(), ""),
        headers);
  }

  /** Reads the submitted form. {@code storedForm} has the values that its fields cannot show. */
  static EndpointForm read(PageRequestContext request, EndpointForm storedForm) {
    return new EndpointForm(
        request.getParameter("url"),
        readDescription(request, storedForm.description),
        request.parameters().getAll("types"),
        request.getParameter("channels"),
        request.getParameter("rate"),
        NameValueRows.read(request, "header", storedForm.headers));
  }

  /**
   * Returns the submitted description, or {@code storedDescription} if the user did not edit it. An
   * HTML text input removes line breaks, which would otherwise be lost.
   */
  private static String readDescription(PageRequestContext request, String storedDescription) {
    String submittedDescription = request.getParameter("description");
    return submittedDescription.equals(storedDescription.replaceAll("[\r\n]", "").strip())
        ? storedDescription
        : submittedDescription;
  }

  EndpointSettings applyTo(EndpointSettings settings) {
    return new EndpointSettings(
        url,
        settings.uid(),
        description,
        eventTypes,
        Stream.of(channels.split("[,\\s]+")).filter(name -> !name.isEmpty()).distinct().toList(),
        parseRate(),
        settings.metadata(),
        settings.disabled());
  }

  private @Nullable Integer parseRate() {
    return rate.isEmpty()
        ? null
        : Rate.parse(rate)
            .map(parsedRate -> parsedRate.count() * 1000.0 / parsedRate.period().toMillis())
            .filter(perSecond -> perSecond % 1 == 0 && perSecond <= MAX_RATE)
            .map(Double::intValue)
            .orElseThrow(() ->
                OperationException.invalid(
                    "The rate limit is \"%s\", but must be a whole number from 1 to %d per second, or empty."
                        .formatted(DisplayFormat.formatText(rate), MAX_RATE)));
  }
}
