package dev.belay.server.console;

import dev.belay.internal.store.access.AuditLog;
import dev.belay.model.OperationException;
import dev.belay.server.admin.AuditFilterParser;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import java.util.LinkedHashMap;

/** The console page that searches the audit log. */
record AuditLogPages(AuditLog auditLog) {
  PageResponse searchEntries(PageRequestContext request) {
    var filters = new LinkedHashMap<String, String>();
    AuditFilterParser.FILTER_NAMES.forEach(name -> filters.put(name, request.getParameter(name)));
    filters.values().removeIf(String::isEmpty);
    PageResponse.Page page = PageResponse.ofTemplate("console/auditLog").with("filters", filters);
    try {
      return page.with(
          "page", auditLog.search(AuditFilterParser.parse(filters), request.parsePagination()));
    } catch (OperationException exception) {
      return page.withError(exception);
    }
  }
}
