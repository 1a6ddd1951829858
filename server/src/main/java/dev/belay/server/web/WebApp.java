package dev.belay.server.web;

import dev.belay.server.http.Permission;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two web applications. They share a layout and a sign-in mechanism, but have separate sessions
 * and listeners.
 */
public enum WebApp {
  CONSOLE(
      "/console",
      "/console/sign-in",
      List.of(
          new Tab("Overview", "/console", "overview"),
          new Tab("Events", "/console/events", "events"),
          new Tab("Deliveries", "/console/deliveries", "deliveries"),
          new Tab("Dead letters", "/console/dead", "dead-letters"),
          new Tab("Rejected", "/console/refused", "rejected"),
          new Tab("Sources", "/console/sources", "sources"),
          new Tab("Destinations", "/console/destinations", "destinations"),
          new Tab("Tenants", "/console/tenants", "tenants"),
          new Tab("Actions", "/console/actions", "actions"),
          new Tab("Audit log", "/console/audit-log", "audit-log", Permission.READ_AUDIT_LOG),
          new Tab("Keys", "/console/keys", "keys", Permission.MANAGE_KEYS))),
  PORTAL(
      "/portal",
      "/portal",
      List.of(
          new Tab("Endpoints", "/portal/endpoints", "destinations"),
          new Tab("Messages", "/portal/messages", "events"),
          new Tab("Event catalog", "/portal/event-types", "audit-log")));

  /** A tab in the navigation bar, which is shown to the principals that have {@code permission}. */
  public record Tab(String label, String path, String icon, Permission permission) {
    Tab(String label, String path, String icon) {
      this(label, path, icon, Permission.AUTHENTICATED);
    }
  }

  private final String basePath;
  private final String signInPath;

  // The value always comes from List.of, which is immutable.
  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Tab> tabs;

  WebApp(String basePath, String signInPath, List<Tab> tabs) {
    this.basePath = basePath;
    this.signInPath = signInPath;
    this.tabs = tabs;
  }

  public String getBasePath() {
    return basePath;
  }

  /** Returns the path of the sign-in page, the only page that needs no session. */
  public String getSignInPath() {
    return signInPath;
  }

  public String getHomePath() {
    return tabs.getFirst().path();
  }

  /**
   * Returns whether a browser can hold several sessions at once. Each browser tab then uses the
   * session of the link that opened it.
   */
  boolean hasSessionPerBrowserTab() {
    return this == PORTAL;
  }

  public List<Tab> getTabs() {
    return tabs;
  }

  public boolean containsPath(@Nullable String path) {
    return path != null && (path.equals(basePath) || path.startsWith(basePath + "/"));
  }

  public String getAssetPath(String name) {
    return basePath + "/assets/" + name;
  }
}
