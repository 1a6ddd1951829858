package dev.belay.server.console;

import dev.belay.internal.access.AuditEntry;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.http.Permission;
import dev.belay.server.web.PageLayout;
import dev.belay.server.web.PageUrls;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the console page that shows the target of an audit log entry. */
public final class AuditTargetLinks {
  /** The path of a read, up to the resource that was read. */
  private static final Pattern READ_PATH =
      Pattern.compile(
          "/(?:admin/v1|api/v1|console|portal)/(?:app/[^/]+/(?:attempt/)?(?=msg/))?(events|msg|messages|sources|destinations|app|tenants)/([\\w.-]+)(?:/.*)?");

  private AuditTargetLinks() {}

  /**
   * Returns null if the target has no page that {@code layout}'s role may open, or was deleted by
   * the entry.
   */
  public static @Nullable String findUrl(AuditEntry entry, PageLayout layout) {
    Matcher path = READ_PATH.matcher(entry.target());
    if (path.matches()) {
      return findResourceUrl(path.group(1), path.group(2), layout);
    }
    String[] kindAndId = entry.target().split(":", 2);
    boolean isDeleted = entry.action().endsWith(".delete") && !kindAndId[0].equals("endpoint");
    return kindAndId.length < 2 || isDeleted
        ? null
        : findResourceUrl(kindAndId[0], kindAndId[1], layout);
  }

  private static @Nullable String findResourceUrl(String kind, String id, PageLayout layout) {
    return switch (kind) {
      case "event", "events", "msg", "message", "messages" ->
          SearchFilter.parseEventOrMessageId(id).map(PageUrls::forEvent).orElse(null);
      case "source", "sources" -> PageUrls.forSource(id);
      case "destination", "destinations" -> PageUrls.forDestination(id);
      case "tenant", "tenants", "app", "endpoint" -> PageUrls.forTenant(id.replaceFirst("/.*", ""));
      case "action" -> SearchFilter.parseActionId(id).map(PageUrls::forAction).orElse(null);
      case "api-key" -> layout.can(Permission.MANAGE_KEYS) ? "/console/keys#" + id : null;
      default -> null;
    };
  }
}
