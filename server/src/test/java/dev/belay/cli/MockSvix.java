package dev.belay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A loopback server whose responses follow Svix's OpenAPI document. Like Svix's open-source server,
 * it responds 404 to a route that it lacks. JSON arguments use single quotes.
 */
final class MockSvix implements AutoCloseable {
  static final String TOKEN = "testsk_onlyForTests";
  static final String SECRET = "whsec_" + "A".repeat(32);

  private static final String COMMON_FIELDS =
      "{'createdAt':'2026-01-01T00:00:00Z','updatedAt':'2026-01-01T00:00:00Z'}";
  private static final JsonMapper MAPPER =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_SINGLE_QUOTES).build();

  private final HttpServer server;
  private final Map<String, List<ObjectNode>> listsByPath = new ConcurrentHashMap<>();
  private final Map<String, JsonNode> bodiesByPath = new ConcurrentHashMap<>();
  private final Map<String, Integer> statusesByPath = new ConcurrentHashMap<>();
  private final Map<String, Queue<Integer>> transientStatusesByPath = new ConcurrentHashMap<>();
  private final Set<String> requestMethods = ConcurrentHashMap.newKeySet();
  private volatile int maxPageSize = 2;

  MockSvix() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/api/v1/", this::handleRequest);
    server.start();
    listsByPath.put("/app", new ArrayList<>());
    listsByPath.put("/event-type", new ArrayList<>());
  }

  static String createId(String prefix, String name) {
    return prefix + "_" + name + "0".repeat(27 - name.length());
  }

  static ObjectNode parseJson(String json) {
    return (ObjectNode) MAPPER.readTree(json);
  }

  String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  Set<String> getRequestMethods() {
    return requestMethods;
  }

  void setMaxPageSize(int itemCount) {
    maxPageSize = itemCount;
  }

  void addEventType(String name, String fields) {
    addItem("/event-type", "{'name':'%s','description':'','deprecated':false}".formatted(name))
        .setAll(parseJson(fields));
  }

  /** Returns the application's path. */
  String addApplication(String name, String fields) {
    String id = createId("app", name);
    addItem("/app", "{'id':'%s','name':'%s','metadata':{}}".formatted(id, name))
        .setAll(parseJson(fields));
    listsByPath.put("/app/" + id + "/endpoint", new ArrayList<>());
    return "/app/" + id;
  }

  /** Returns the endpoint's path. {@code parentPath} is an application's, or an operational one. */
  String addEndpoint(String parentPath, String name, String fields) {
    String id = createId("ep", name);
    addItem(
            parentPath + "/endpoint",
            "{'id':'%s','url':'http://127.0.0.1:9/','description':'','metadata':{}}".formatted(id))
        .setAll(parseJson(fields));
    String path = parentPath + "/endpoint/" + id;
    setBody(path + "/secret", "{'key':'" + SECRET + "'}");
    setBody(path + "/headers", "{'headers':{},'sensitive':[]}");
    setBody(path + "/transformation", "{'enabled':false,'code':null,'variables':null}");
    setBody(path + "/oauth", "{'enabled':false,'config':null}");
    setBody(path + "/mtls", "{'enabled':false,'config':null}");
    setBody(path + "/ca", "{'cert':null}");
    return path;
  }

  ObjectNode addItem(String listPath, String fields) {
    ObjectNode item = parseJson(COMMON_FIELDS).setAll(parseJson(fields));
    listsByPath.computeIfAbsent(listPath, _ -> new ArrayList<>()).add(item);
    return item;
  }

  void removeItem(String path) {
    int slashIndex = path.lastIndexOf('/');
    requireNonNull(listsByPath.get(path.substring(0, slashIndex)))
        .removeIf(item -> item.path("id").asString().equals(path.substring(slashIndex + 1)));
  }

  ObjectNode setBody(String path, String json) {
    ObjectNode body = parseJson(json);
    bodiesByPath.put(path, body);
    return body;
  }

  void setStatus(String path, int status) {
    statusesByPath.put(path, status);
  }

  /** Makes the next requests for {@code path} fail with {@code statuses}. */
  void enqueueStatuses(String path, Integer... statuses) {
    transientStatusesByPath.put(path, new ConcurrentLinkedQueue<>(List.of(statuses)));
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    requestMethods.add(exchange.getRequestMethod());
    String path = exchange.getRequestURI().getPath().substring("/api/v1".length());
    List<ObjectNode> items = listsByPath.get(path);
    JsonNode body =
        items == null
            ? bodiesByPath.get(path)
            : createPage(items, exchange.getRequestURI().getQuery());
    int status =
        ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"))
            ? Optional.ofNullable(transientStatusesByPath.get(path))
                .map(Queue::poll)
                .orElse(statusesByPath.getOrDefault(path, body == null ? 404 : 200))
            : 401;
    if (status != 200) {
      body = parseJson("{'code':'error'}").put("detail", "denied \033[31m" + TOKEN);
      exchange.getResponseHeaders().set("Retry-After", "0.001");
      exchange.getResponseHeaders().set("Location", "/api/v1/event-type");
    }
    byte[] bytes = String.valueOf(body).getBytes(UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  private JsonNode createPage(List<ObjectNode> items, String query) {
    int startIndex =
        query.contains("iterator=")
            ? Integer.parseInt(query.replaceFirst(".*iterator=(\\d+).*", "$1"))
            : 0;
    int endIndex = Math.min(items.size(), startIndex + maxPageSize);
    ObjectNode page =
        parseJson("{}").put("iterator", "" + endIndex).put("done", endIndex == items.size());
    page.putArray("data").addAll(items.subList(startIndex, endIndex));
    return page;
  }
}
