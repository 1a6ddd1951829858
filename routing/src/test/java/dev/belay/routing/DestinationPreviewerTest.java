package dev.belay.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.belay.internal.access.Actor;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.preview.DestinationPreviewer;
import dev.belay.internal.preview.Preview;
import dev.belay.internal.preview.PreviewDraft;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class DestinationPreviewerTest {
  private static final EngineConfig CONFIG =
      ConfigReader.read(
          """
          outbound: {allow-networks: [10.1.0.0/16]}
          sources:
            shop: {provider: none, type: /type, to: [chat]}
          destinations:
            chat:
              url: https://user:hunter2pass@hooks.example/services/T000/B000/XyZ12345?token=query-secret&v=2
              secret: whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw
              headers: {X-Api-Key: header-secret, X-Team: one}
              types: [paid]
              filter: body.amount > 100
              transform:
                env: {token: env-secret, limit: 5}
                code: |
                  function handler(webhook) {
                    console.log(webhook.url, webhook.env.token);
                    webhook.payload = {url: webhook.url, token: webhook.env.token, id: webhook.payload.id};
                    webhook.headers["X-Team"] = "two";
                    return webhook;
                  }
            tokenized:
              url: http://receiver.test/hooks/a1b2c3d4e5f6
              transform: {code: "function handler(w) { w.url = w.url.replace('receiver.test', '10.1.0.1'); return w; }"}
            pin:
              url: https://hooks.example/orders/a?pin=7319
              headers: {X-Floor: "12"}
              transform:
                env: {pin: "7319"}
                code: |
                  function handler(w) {
                    if (w.payload.fail === "plain") throw new Error("unknown type");
                    if (w.payload.fail === "env") throw new Error([...w.env.pin].join(" "));
                    if (w.payload.fail === "url") throw new Error([...w.url].join(" "));
                    if (w.payload.fail === "method") w.method = btoa(w.env.pin);
                    w.payload = {pin: w.env.pin};
                    return w;
                  }
            short: {url: "https://hooks.example/orders?pin=7319"}
            batch: {pull: true}
            plain: {url: "http://app.test/hooks/"}
            queue: {fake-queue: orders, transform: {remove: [/id]}}
          """,
          Path.of("belay.yaml"),
          Map.of());
  private static final String BODY =
      "{\"type\":\"paid\",\"amount\":200,\"id\":123456789012345678901}";
  private static final String[] SECRETS = {
    "hunter2pass", "XyZ12345", "B000", "query-secret", "header-secret", "env-secret", "v1,"
  };

  private final DestinationPreviewer previewer = DestinationPreviewer.forConfig(CONFIG);

  private Preview preview(String destination, PreviewDraft draft, String body, String... headers) {
    Event event =
        previewer.createEvent(
            "shop", new Payload("POST", null, Headers.of(headers), body.getBytes(UTF_8)));
    return previewer.previewEvent(CONFIG.destinations().get(destination), draft, event, null);
  }

  private static PreviewDraft createDraft(String statements) {
    return new PreviewDraft(
        null, Map.of("code", "function handler(w) {\n" + statements + "\nreturn w;\n}"));
  }

  private static Map<String, String> getHeaders(Preview preview) {
    return preview.request().headers().stream()
        .collect(
            Collectors.toMap(
                header -> header.name().toLowerCase(Locale.ROOT), Preview.Header::value));
  }

  @Test
  void requestIsShownWithoutSecrets() {
    Preview preview =
        preview("chat", PreviewDraft.NONE, BODY, "X-Shop-Signature", "old", "X-Topic", "orders");
    String expectedUrl = "https://hooks.example/services[redacted]?token=[redacted]&v=2";
    assertThat(preview.outcome()).isEqualTo(Preview.Outcome.SEND);
    assertThat(preview.filter()).isEqualTo(new Preview.FilterResult(true, null));
    assertThat(preview.console()).containsExactly(expectedUrl + " [redacted]");
    assertThat(preview.request().url()).isEqualTo(expectedUrl);
    assertThat(preview.request().body())
        .isEqualTo(
            "{\"url\":\""
                + expectedUrl
                + "\",\"token\":\"[redacted]\",\"id\":123456789012345678901}");
    assertThat(getHeaders(preview))
        .contains(
            entry("x-team", "two"),
            entry("x-topic", "orders"),
            entry("belay-type", "paid"),
            entry("authorization", "[redacted]"),
            entry("webhook-signature", "[redacted]"),
            entry("content-length", "" + preview.request().bodyBytes()))
        .doesNotContainKey("x-shop-signature");
    assertThat(JsonMapper.shared().writeValueAsString(preview)).doesNotContain(SECRETS);
    assertThat(
            preview("chat", PreviewDraft.of(CONFIG.destinations().get("chat")), BODY)
                .request()
                .body())
        .isEqualTo(preview.request().body());
  }

  @Test
  void draftScriptCannotEncodeSecrets() {
    Preview preview =
        preview(
            "chat",
            createDraft("w.payload = [...(w.url + w.env.token + w.env.limit)].join(' ');"),
            BODY);
    assertThat(preview.request().body().replace(" ", ""))
        .doesNotContain(SECRETS)
        .endsWith("[redacted]5");
  }

  @Test
  void actorWhoMayNotReadSecretsGetsNoShortValueEither() {
    var operator = new Actor("key:on-call", null, null, true, false);
    Preview scripted = operator.call(() -> preview("pin", PreviewDraft.NONE, BODY));
    assertThat(scripted.request().url())
        .isEqualTo("https://hooks.example/orders/[redacted]?[redacted]");
    assertThat(scripted.request().body()).isEqualTo("{\"pin\":\"[redacted]\"}");
    assertThat(getHeaders(scripted)).contains(entry("x-floor", "[redacted]"));

    assertThat(operator.call(() -> preview("short", PreviewDraft.NONE, BODY)).request().url())
        .isEqualTo("https://hooks.example/orders?[redacted]");
  }

  @Test
  void thrownTextIsInTheReasonOnlyIfNoSecretAffectsIt() {
    assertThat(preview("pin", PreviewDraft.NONE, "{\"fail\":\"plain\"}").reason())
        .isEqualTo("transform: line 2: Error: unknown type");

    for (var failureAndLine : List.of(entry("env", 3), entry("url", 4))) {
      Preview preview =
          preview("pin", PreviewDraft.NONE, "{\"fail\":\"%s\"}".formatted(failureAndLine.getKey()));
      assertThat(preview.reason())
          .startsWith(
              "transform: line " + failureAndLine.getValue() + ": the script failed with an error")
          .doesNotContain("7 3 1 9");
      assertThat(preview.console()).singleElement().asString().contains("7 3 1 9");
    }
    assertThat(preview("pin", PreviewDraft.NONE, "{\"fail\":\"method\"}").reason())
        .startsWith("transform: the script failed with an error that may quote a secret");
  }

  @Test
  void eventThatIsNotSentHasReason() {
    assertThat(preview("chat", PreviewDraft.NONE, "{\"type\":\"other\"}").reason())
        .isEqualTo("types does not list other");
    Preview filtered = preview("chat", new PreviewDraft("body.amount > 500", null), BODY);
    assertThat(filtered.outcome()).isEqualTo(Preview.Outcome.SKIP);
    assertThat(filtered.filter())
        .isEqualTo(new Preview.FilterResult(false, "the filter is false: body.amount > 500"));
    assertThat(preview("chat", createDraft("w.cancel = true;"), BODY).outcome())
        .isEqualTo(Preview.Outcome.SKIP);

    Preview failed =
        preview("chat", createDraft("console.log('before'); throw new Error('no');"), BODY);
    assertThat(failed)
        .isEqualTo(
            new Preview(
                Preview.Outcome.DEAD,
                new Preview.FilterResult(true, null),
                "transform: line 2: Error: no",
                List.of(),
                List.of("before"),
                null));
  }

  @Test
  void invalidDraftHasErrorsAndReadsNoFile() {
    Preview preview =
        preview("chat", new PreviewDraft("body.a &&\n+", createDraft("w +;").transform()), BODY);
    assertThat(preview.outcome()).isEqualTo(Preview.Outcome.INVALID);
    assertThat(preview.errors())
        .satisfiesExactly(
            error -> assertThat(error).startsWith("filter has an error at line 2, column 1"),
            error -> assertThat(error).startsWith("transform.code is not a valid script: line 2"));
    assertThat(preview("chat", new PreviewDraft(null, Map.of("file", "pom.xml")), BODY).errors())
        .containsExactly("transform.file cannot be read by a preview. Pass the script as code.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          chat  | w.headers.Host = 'a'                   | which only Belay may set
          chat  | w.headers['content-length'] = 1        | which only Belay may set
          chat  | w.headers['Transfer-Encoding'] = 'a'   | which only Belay may set
          chat  | w.headers.belay_id = 'a'               | which only Belay may set
          chat  | w.headers['webhook-signature'] = 'a'   | which only Belay may set
          chat  | w.headers.a = 'b\\r\\nHost: c'         | line break
          chat  | w.url = 'ftp://a.test'                 | must start with http
          chat  | w.url = 'http://10.2.0.1/'             | outbound.allow-networks does not list
          chat  | w.url = 'http://localhost/'            | outbound.allow-networks does not list
          queue | w.url = 'http://a.test/'               | the destination has no URL
          """)
  void forbiddenChangeGivesDeadLetter(String destination, String statement, String expectedReason) {
    Preview preview = preview(destination, createDraft(statement + ";"), BODY);
    assertThat(preview.outcome()).isEqualTo(Preview.Outcome.DEAD);
    assertThat(preview.reason()).contains(expectedReason);
  }

  @Test
  void pulledItemHasBelayHeadersAndNoMethod() {
    Preview.OutgoingRequest request =
        preview("batch", createDraft(""), BODY, "X-Event", "one").request();
    assertThat(request.method()).isNull();
    assertThat(request.headers())
        .contains(new Preview.Header("X-Event", "one"), new Preview.Header("belay-type", "paid"));
  }

  @Test
  void otherOriginGetsNoCredentials() {
    Preview preview =
        preview(
            "chat",
            createDraft("w.url = 'http://10.1.0.1/?' + w.url.split('?')[1];"),
            BODY,
            "X-Auth-Token",
            "provider-token");
    assertThat(preview.request().url()).isEqualTo("http://10.1.0.1/?v=2");
    assertThat(getHeaders(preview))
        .doesNotContainKeys(
            "authorization", "x-api-key", "x-team", "webhook-signature", "x-auth-token");
  }

  @Test
  void pathTokenReachesOtherOriginOnlyThroughEnv() {
    String code = "function handler(w) { w.url = 'http://10.1.0.1/' + w.env.token; return w; }";
    assertThat(preview("tokenized", PreviewDraft.NONE, BODY).reason())
        .contains("looks like a token");
    assertThat(
            preview(
                    "tokenized",
                    new PreviewDraft(
                        null, Map.of("code", code, "env", Map.of("token", "a1b2c3d4e5f6"))),
                    BODY)
                .outcome())
        .isEqualTo(Preview.Outcome.SEND);
  }

  @Test
  void assignedHeaderOverridesDestinationEvenWithProvidersValue() {
    assertThat(
            getHeaders(
                preview(
                    "chat", createDraft("w.headers['x-team'] = 'own';"), BODY, "X-Team", "own")))
        .containsEntry("x-team", "own");
  }

  @Test
  void newPayloadIsPostedWithoutRemovedKey() {
    var payload = new Payload("GET", null, Headers.NONE, "{\"e\":\"a@b.test\"}".getBytes(UTF_8));
    Event event = previewer.createEvent("shop", payload).toBuilder().key("a@b.test").build();
    Preview preview =
        previewer.previewEvent(
            CONFIG.destinations().get("plain"), createDraft("delete w.payload.e;"), event, null);
    assertThat(preview.request().method()).isEqualTo("POST");
    assertThat(getHeaders(preview)).doesNotContainKey("belay-key");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          application/x-www-form-urlencoded | a=1+2    | w.payload.b = 1                            | application/json          | {"a":"1 2","b":1}
          application/x-www-form-urlencoded | a=1      | w.payload = 'a=2'                          | application/x-www-form-urlencoded | a=2
          application/x-www-form-urlencoded | a=1      | w.payload = 'a is 2'                       | text/plain; charset=utf-8 | a is 2
          application/json                  | {"a":1}  | w.payload = '1'; w.headers['content-type'] = 'application/json' | application/json | 1
          application/json                  | {"a":1}  | w.payload = '1'; w.headers = {'content-type': 'application/json'} | application/json | 1
          application/json                  | {"a":1}  | w.payload = '1'; w.headers = {...w.headers} | text/plain; charset=utf-8 | 1
          text/xml; charset=us-ascii        | <a/>     | w.payload += '<é/>'                        | text/xml; charset=utf-8   | <a/><é/>
          text/xml                          | <a/>     | w.headers = {'X-A': 'b'}                   | text/xml                  | <a/>
          application/json                  | {"a":1}  | w.payload = JSON.stringify([w.payload])    | application/json          | [{"a":1}]
          application/json                  | {"a":1}  | w.payload = 'one'                          | text/plain; charset=utf-8 | one
          application/json                  | {"a":1}  | w.payload = 'a,1'; w.headers['Content-Type'] = 'text/csv' | text/csv   | a,1
          application/json                  | {"a":1}  | w.payload.a = 2; w.headers['Content-Type'] = 'application/x+json' | application/x+json | {"a":2}
          text/plain                        | {"a":1}  | w.payload.a = 2                            | application/json          | {"a":2}
          """)
  void contentTypeMatchesTheBody(
      String contentType, String body, String statement, String expectedType, String expectedBody) {
    Preview preview =
        preview("plain", createDraft(statement + ";"), body, "Content-Type", contentType);
    assertThat(getHeaders(preview)).containsEntry("content-type", expectedType);
    assertThat(preview.request().body()).isEqualTo(expectedBody);
  }

  @Test
  void brokerMessageIsShown() {
    Preview preview = preview("queue", PreviewDraft.NONE, BODY);
    assertThat(preview.request().url()).isEqualTo("queue orders");
    assertThat(preview.request().body()).isEqualTo("{\"type\":\"paid\",\"amount\":200}");
    assertThat(getHeaders(preview)).containsEntry("belay-source", "shop");
  }
}
