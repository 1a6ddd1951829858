package dev.belay.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.config.PortalConfig;
import dev.belay.internal.crypto.Sha256;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Serves the style sheets, scripts and icons from the class path, and the portal's brand. */
final class StaticAssets {
  private static final String WEBJARS_PATH = "/META-INF/resources/webjars/";
  private static final Set<String> OWN_ASSET_NAMES =
      Set.of(
          "body-search.js",
          "charts.js",
          "console.css",
          "console.js",
          "editor.js",
          "filters.js",
          "forms.js",
          "frame.js",
          "icon.svg",
          "icons.svg",
          "lists.css",
          "live-tail.js",
          "portal.css",
          "portal.js",
          "refresh.js",
          "times.js");
  private static final Map<String, String> WEBJAR_RESOURCES_BY_NAME =
      Map.of(
          "uplot.js", WEBJARS_PATH + "uplot/1.6.30/dist/uPlot.iife.min.js",
          "uplot.css", WEBJARS_PATH + "uplot/1.6.30/dist/uPlot.min.css");
  private static final Map<String, String> CONTENT_TYPES_BY_EXTENSION =
      Map.of("css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private record Asset(byte[] bytes, String etag) {
    static Asset of(byte[] bytes) {
      return new Asset(bytes, '"' + HexFormat.of().formatHex(Sha256.hashBytes(bytes), 0, 12) + '"');
    }
  }

  private final Map<String, Asset> assetsByResource = new ConcurrentHashMap<>();
  private final Supplier<PortalConfig> portalConfig;

  StaticAssets(Supplier<PortalConfig> portalConfig) {
    this.portalConfig = portalConfig;
  }

  PageResponse serveAsset(PageRequestContext request) {
    String name = request.getPathParameter("name");
    PortalConfig config = portalConfig.get();
    return switch (name) {
      case "brand.css" ->
          createResponse(
              request,
              name,
              Asset.of(BrandStyleSheet.generate(config, request.parameters()).getBytes(UTF_8)));
      case "logo" ->
          config.logo() == null
              ? serveResource(request, "icon.svg")
              : new PageResponse.Redirect(config.logo().url());
      default -> serveResource(request, name);
    };
  }

  private PageResponse serveResource(PageRequestContext request, String name) {
    String resource = OWN_ASSET_NAMES.contains(name) ? name : WEBJAR_RESOURCES_BY_NAME.get(name);
    if (resource == null) {
      throw HttpStatusException.notFound("file");
    }
    return createResponse(
        request, name, assetsByResource.computeIfAbsent(resource, StaticAssets::loadAsset));
  }

  private static PageResponse createResponse(PageRequestContext request, String name, Asset asset) {
    String contentType =
        CONTENT_TYPES_BY_EXTENSION.get(name.substring(name.indexOf('.') + 1)) + "; charset=utf-8";
    Response response =
        asset.etag().equals(request.routingContext().request().getHeader("If-None-Match"))
            ? Response.ofStatus(304)
            : Response.of(200, contentType, asset.bytes());
    return new PageResponse.Raw(
        response.withHeader("Cache-Control", "no-cache").withHeader("ETag", asset.etag()));
  }

  private static Asset loadAsset(String resource) {
    try (InputStream input =
        requireNonNull(StaticAssets.class.getResourceAsStream(resource), resource)) {
      return Asset.of(input.readAllBytes());
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
