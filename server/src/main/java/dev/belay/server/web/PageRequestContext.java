package dev.belay.server.web;

import static java.util.Objects.requireNonNull;

import dev.belay.model.PageRequest;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.sending.PortalAccess;
import dev.belay.server.http.Parameters;
import dev.belay.server.http.Principal;
import dev.belay.server.http.Session;
import io.vertx.ext.web.RoutingContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A page request, with its form or query parameters.
 *
 * @param session null on a public route
 */
public record PageRequestContext(
    RoutingContext routingContext, Parameters parameters, @Nullable Session session) {

  /**
   * The filters whose values come from a provider or a receiver, and so may begin or end with a
   * space.
   */
  private static final Set<String> UNTRIMMED_FILTER_NAMES =
      Set.of(
          "type",
          "key",
          "provider_event_id",
          "outcome",
          "cause",
          "key_prefix",
          "provider_event_id_prefix");

  /** Returns what the session's portal token grants. Only a portal page may call this. */
  public PortalAccess getPortalAccess() {
    return requireNonNull(requireNonNull(session).portalAccess());
  }

  /** Returns the signed-in client. A public route must not call this. */
  public Principal getPrincipal() {
    return requireNonNull(session).principal();
  }

  public String getPathParameter(String name) {
    return routingContext.pathParam(name);
  }

  /**
   * Returns the form field {@code name}, or the query parameter if the request is not a POST.
   * Returns an empty string if it is absent.
   */
  public String getRawParameter(String name) {
    return parameters.getFirst(name);
  }

  /**
   * Like {@link #getRawParameter}, but strips leading and trailing whitespace, which pasted text
   * often has.
   */
  public String getParameter(String name) {
    return getRawParameter(name).strip();
  }

  /** Returns the text of a textarea, whose line breaks a browser submits as CRLF. */
  public String getMultilineParameter(String name) {
    return getRawParameter(name).replace("\r\n", "\n");
  }

  public @Nullable String findParameter(String name) {
    return getParameter(name).isEmpty() ? null : getParameter(name);
  }

  public boolean isChecked(String name) {
    return getParameter(name).equals("true");
  }

  public PageRequest parsePagination() {
    return PageRequest.of(PageRequest.DEFAULT_LIMIT, findParameter("cursor"));
  }

  /**
   * Returns the search filters that have a value. A form also submits its empty fields, which are
   * omitted. The text of {@code contains} is decrypted, so pass the filters through {@link
   * #encryptSearchText} before putting them in a URL.
   *
   * @throws dev.belay.model.OperationException if {@code contains} is from another session
   */
  public Map<String, String> getFilters() {
    var filters = new LinkedHashMap<String, String>();
    for (String name : SearchFilter.NAMES) {
      String value =
          UNTRIMMED_FILTER_NAMES.contains(name) ? getRawParameter(name) : getParameter(name);
      if (!value.isEmpty()) {
        filters.put(name, value);
      }
    }
    filters.computeIfPresent(
        SearchFilter.CONTAINS, (_, value) -> createSearchTextCipher().decrypt(value));
    return filters;
  }

  /** Returns {@code filters} for use in a URL, with the text of {@code contains} encrypted. */
  public Map<String, String> encryptSearchText(Map<String, String> filters) {
    var encryptedFilters = new LinkedHashMap<>(filters);
    encryptedFilters.computeIfPresent(
        SearchFilter.CONTAINS, (_, text) -> createSearchTextCipher().encrypt(text));
    return encryptedFilters;
  }

  private SearchTextCipher createSearchTextCipher() {
    return SearchTextCipher.forSession(
        new SessionCookie(WebApp.CONSOLE).readSessionToken(routingContext, null));
  }
}
