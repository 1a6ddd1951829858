package dev.belay.server.web;

/** Handles a route of a web application. It may block. */
@FunctionalInterface
public interface PageHandler {
  PageResponse handle(PageRequestContext request);
}
