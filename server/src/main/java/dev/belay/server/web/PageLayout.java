package dev.belay.server.web;

import dev.belay.internal.config.PortalConfig;
import dev.belay.model.sending.Tenant;
import dev.belay.server.http.Permission;
import dev.belay.server.http.Principal;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The values for the layout template that wraps every page.
 *
 * @param principal who is signed in
 * @param path the path of the current page
 * @param selector identifies the page's session among those in the cookie, or null in the console,
 *     which has only one
 * @param formTokens generates the CSRF token for each form
 * @param flashMessage the result of the form that redirected to this page
 * @param hasCursor whether the request has a pagination cursor, so that this is not the first page
 *     of a list
 */
public record PageLayout(
    WebApp webApp,
    Principal principal,
    Brand brand,
    String path,
    @Nullable String selector,
    Supplier<String> formTokens,
    @Nullable String flashMessage,
    boolean hasCursor) {

  /**
   * What the page header shows.
   *
   * @param tenantName null unless {@code name} is the platform's
   */
  public record Brand(String name, boolean hasLogo, @Nullable String tenantName) {
    static final Brand BELAY = new Brand("Belay", true, null);

    /** Belay's own icon is not shown beside the name of a platform. */
    static Brand of(PortalConfig config, Tenant tenant) {
      String tenantName = tenant.settings().name();
      return config.name() == null
          ? new Brand(tenantName, true, null)
          : new Brand(config.name(), config.logo() != null, tenantName);
    }
  }

  /** Returns whether the page may offer what needs {@code permission}. */
  public boolean can(Permission permission) {
    return principal.hasPermission(permission);
  }

  public boolean isActiveTab(WebApp.Tab tab) {
    return path.replaceFirst("/$", "").equals(tab.path())
        || (!tab.path().equals(webApp.getBasePath()) && path.startsWith(tab.path()));
  }
}
