package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.cli.importer.SvixUrl;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestCertificates;
import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.signing.SigningKey;
import dev.belay.testing.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ImportSvixTest extends ImportSvixTestBase {
  private static final String SCRIPT =
      "function handler(webhook) { webhook.payload.region = webhook.env.REGION; return webhook; }";

  @Test
  void importsEverySettingAfterDryRunAndRerunWritesNothing() {
    svix.addEventType("old", "{'archived':true}");
    svix.addEventType("paid", "{'schemas':{'1':{'type':'object'}},'groupName':'billing'}");
    svix.addEventType("beta", "{'featureFlag':'beta'}");
    String app = svix.addApplication("acme", "{'uid':'acme','rateLimit':7,'metadata':{'a':'b'}}");
    String endpoint =
        svix.addEndpoint(
            app, "main", "{'url':'%s','filterTypes':['paid','old']}".formatted(receiver.getUrl()));
    svix.setBody(endpoint + "/headers", "{'headers':{'X-Shop':'1','X-Key':'k'},'sensitive':[]}");
    svix.setBody(endpoint + "/transformation", "{'enabled':true,'variables':{'REGION':'eu'}}")
        .put("code", SCRIPT);
    String sinkId = "sink_2yZwUhtgs5Ai8T9yRQJXA";
    String pollingToken = "sk_poll_onlyForTests0123456789.eu";
    svix.addItem(
        app + "/destination",
        "{'id':'%s','type':'pollingEndpoint','status':'enabled','eventTypes':[],'channels':[]}"
            .formatted(sinkId));
    svix.setBody(
        app + "/destination/" + sinkId + "/polling-endpoint/token",
        "{'token':'%s','expiresAt':null}".formatted(pollingToken));
    List<String> initialActions = listAuditActions();

    assertThat(runImport("--dry-run").assertSuccess())
        .containsPattern("create +" + endpoint)
        .containsPattern("endpoints: +2 to create");
    assertThat(listAuditActions()).isEqualTo(initialActions);
    assertThat(getStateFile()).doesNotExist();

    assertThat(
            runImport("--json")
                .assertSuccessAndParseJson()
                .at("/summary/endpoints/created")
                .asInt())
        .isEqualTo(2);
    assertThat(readBelay("/app/acme").path("throttleRate").asInt()).isEqualTo(7);
    assertThat(readBelay("/event-type/old").path("archived").asBoolean()).isTrue();
    assertThat(readBelay("/event-type/beta").path("featureFlag").asString()).isEqualTo("beta");
    assertThat(readBelay("/event-type/paid").at("/schemas/1/type").asString()).isEqualTo("object");
    assertThat(readBelay(endpoint + "/secret").path("key").asString()).isEqualTo(MockSvix.SECRET);
    List<String> importActions = listAuditActions();
    assertThat(runImport().assertSuccess()).contains("0 created, 0 changed, 2 unchanged");
    assertThat(runImport("--dry-run").assertSuccess()).contains("0 to change, 2 unchanged");
    assertThat(listAuditActions()).isEqualTo(importActions).isNotEqualTo(initialActions);

    callBelay("POST", app + "/msg", "{'eventType':'paid','payload':{}}");
    Polling.waitUntilAsserted(() -> assertThat(receiver.getRequests()).hasSize(1));
    assertThat(receiver.getRequests().getFirst().getText()).isEqualTo("{\"region\":\"eu\"}");
    assertThat(receiver.getRequests().getFirst().getHeader("X-Key")).isEqualTo("k");
    Polling.waitUntilAsserted(() ->
        assertThat(
                GatewayClient.sendRequest(
                        "GET",
                        client.adminUrl() + "/api/v1" + app + "/poller/" + sinkId,
                        "",
                        "Authorization",
                        "Bearer " + pollingToken)
                    .assertOkAndParseJson()
                    .findValuesAsString("eventType"))
            .containsExactly("paid"));

    String newSecret = "whsec_" + "B".repeat(32);
    svix.setBody(endpoint + "/secret", "{'key':'" + newSecret + "'}");
    svix.setBody(endpoint + "/headers", "{'headers':{'X-Key':'k2'},'sensitive':[]}");
    svix.setBody(endpoint + "/transformation", "{'enabled':false}");
    assertThat(findLines(runImport().assertSuccess(), endpoint))
        .endsWith("transformation, headers, secret/rotate");
    assertThat(readBelay(endpoint + "/secret").path("key").asString()).isEqualTo(newSecret);
    assertThat(readBelay(endpoint + "/headers").path("headers")).isEmpty();
    assertThat(readBelay(endpoint + "/transformation").path("code").isNull()).isTrue();
  }

  @Test
  void endpointWithSettingThatCannotBeImportedIsDisabledAndReported() {
    svix.addEventType("invalid", "{'schemas':{'1':{'type':'invalid'}}}");
    svix.addEventType("hidden", "{'featureFlagsQuery':'a'}");
    String app = svix.addApplication("acme", "{}");
    String selfHosted = svix.addEndpoint(app, "selfHosted", "{}");
    svix.setStatus(selfHosted + "/transformation", 501);
    svix.setStatus(selfHosted + "/oauth", 404);
    svix.setStatus(selfHosted + "/mtls", 405);
    svix.enqueueStatuses(selfHosted + "/secret", 429, 503);
    String forbidden = svix.addEndpoint(app, "forbidden", "{}");
    svix.setStatus(forbidden + "/mtls", 403);
    String failing = svix.addEndpoint(app, "failing", "{}");
    svix.setStatus(failing + "/oauth", 500);
    String redirected = svix.addEndpoint(app, "redirected", "{}");
    svix.setStatus(redirected + "/ca", 302);
    String parameters = svix.addEndpoint(app, "parameters", "{}");
    svix.setBody(parameters + "/transformation", "{'enabled':true}")
        .put("code", "function handler(w) { w.payload = w.transformationsParams; return w; }");
    String invalidScript = svix.addEndpoint(app, "invalidScript", "{}");
    svix.setBody(
        invalidScript + "/transformation", "{'enabled':true,'code':'function handler( {'}");
    Map<String, String> expectedReasonsByPath =
        Map.of(
            forbidden,
            "--assume-unused mtls",
            failing,
            "may have the setting oauth: Svix responded 500",
            redirected,
            "Svix responded 302",
            parameters,
            "transformationsParams",
            invalidScript,
            "Belay responded 422",
            svix.addEndpoint(app, "query", "{'channelsQuery':'a'}"),
            "channelsQuery",
            svix.addEndpoint(app, "expiring", "{'expiry':'2030-01-01T00:00:00Z'}"),
            "expiry",
            svix.addEndpoint(app, "throttled", "{'throttleRate':0}"),
            "throttleRate of 0");
    String vanished = svix.addEndpoint(app, "vanished", "{}");
    svix.setStatus(vanished + "/secret", 404);
    svix.addItem(app + "/destination", "{'id':'sink_queue','type':'sqs','status':'enabled'}");
    svix.addItem(app + "/integration", "{'id':'integ_1','name':'Zapier','featureFlags':['a']}");
    svix.setStatus("/operational-webhook/endpoint", 403);

    String output = runImportWithProblems();

    expectedReasonsByPath.forEach((path, reason) -> {
      assertThat(findLines(output, path)).startsWith("disable").contains(reason);
      assertThat(isDisabled(path)).as(path).isTrue();
    });
    assertThat(isDisabled(selfHosted)).isFalse();
    assertThat(output)
        .doesNotContain(selfHosted)
        .contains(
            vanished + ": was not imported",
            "/event-type/invalid: its schemas are omitted",
            "/event-type/hidden: Belay has no featureFlagsQuery",
            "destinations of the type sqs",
            "\"Zapier\" has a new id",
            "--assume-unused operational-webhook");

    assertThat(runImportWithProblems("--assume-unused", "mtls,operational-webhook"))
        .doesNotContain("Zapier", "403");
    assertThat(isDisabled(forbidden)).isFalse();
    assertThat(readBelay(app + "/integration").findValuesAsString("name"))
        .containsExactly("Zapier");
  }

  @Test
  void rerunDisablesWhatSvixDeletedAndLeavesBelaysOwnApplications() throws IOException {
    String ownApp =
        "/app/" + callBelay("POST", "/app", "{'name':'Own','uid':'own'}").path("id").asString();
    callBelay("POST", ownApp + "/endpoint", "{'url':'http://127.0.0.1:9/','uid':'main'}");
    String legacyId = MockSvix.createId("app", "legacy");
    callBelay("POST", "/app", "{'name':'Legacy','id':'%s'}".formatted(legacyId));
    callBelay(
        "POST", "/app/" + legacyId + "/endpoint", "{'url':'http://127.0.0.1:9/','uid':'main'}");
    // The format of the migration script of earlier releases, with a truncated last line.
    Files.writeString(getStateFile(), legacyId + "\napp_trunc");
    String retainedApp = svix.addApplication("retained", "{}");
    String retained = svix.addEndpoint(retainedApp, "retained", "{}");
    String deleted = svix.addEndpoint(retainedApp, "deleted", "{}");
    String deletedApp = svix.addApplication("deleted", "{}");
    String orphan = svix.addEndpoint(deletedApp, "orphan", "{}");
    String conflictingApp = svix.addApplication("conflicting", "{'uid':'own'}");

    assertThat(runImportWithProblems("--dry-run")).contains("has its uid", "deleted in Svix");
    assertThat(isDisabled("/app/" + legacyId + "/endpoint/main")).isFalse();
    assertThat(findLines(runImportWithProblems(), conflictingApp)).contains("409");
    assertThat(isDisabled("/app/" + legacyId + "/endpoint/main")).isTrue();

    List.of(deleted, deletedApp, conflictingApp).forEach(svix::removeItem);
    svix.enqueueStatuses("/app", 404);
    assertThat(runImport().assertFailure(1)).contains("Svix responded 404 to GET /app");
    assertThat(isDisabled(orphan)).isFalse();

    assertThat(runImportWithProblems())
        .contains(deleted + ": it was deleted", orphan + ": its application was deleted");
    assertThat(
            Stream.of(deleted, orphan, retained, ownApp + "/endpoint/main").map(this::isDisabled))
        .containsExactly(true, true, false, false);
    assertThat(readBelay(ownApp).path("name").asString()).isEqualTo("Own");
    assertThat(runImport().stderr()).contains("Applications left unchanged", "lists them: 1");
  }

  @Test
  void operationalEndpointGetsNoEventsAboutImportEvenIfItIsInterrupted() {
    String app = svix.addApplication("acme", "{}");
    svix.addEndpoint(app, "first", "{}");
    String operational =
        svix.addEndpoint(
            "/operational-webhook", "all", "{'url':'%s'}".formatted(receiver.getUrl()));
    svix.setBody(operational + "/headers", "{'headers':{'X-Team':'a'},'sensitive':[]}");
    String partial =
        svix.addEndpoint(
            "/operational-webhook",
            "partial",
            "{'eventTypes':['endpoint.deleted','message.attempt.log']}");
    String unsupported =
        svix.addEndpoint("/operational-webhook", "log", "{'eventTypes':['message.attempt.log']}");
    assertThat(findLines(runImportWithProblems(), partial)).contains("message.attempt.log");
    assertThat(isDisabled(unsupported)).isTrue();

    svix.addEndpoint(app, "second", "{}");
    assertThat(runImportWithProblems()).contains("0 changed, 3 unchanged");
    svix.addEndpoint(app, "third", "{}");
    String last = svix.addEndpoint(app, "last", "{}");
    svix.enqueueStatuses(last + "/secret", 401);
    assertThat(runImport().assertFailure(1))
        .contains("rejected the token", "Run the same command again", "endpoint.* events");
    runImportWithProblems();
    assertThat(isDisabled(last)).isFalse();
    assertThat(isDisabled(partial)).isFalse();
    List<String> actions = listAuditActions();
    runImportWithProblems();
    assertThat(listAuditActions()).isEqualTo(actions);

    callBelay("POST", app + "/endpoint", "{'url':'http://127.0.0.1:9/','uid':'manual'}");
    Polling.waitUntilAsserted(() -> assertThat(receiver.getRequests()).isNotEmpty());
    assertThat(client.get("/events").assertOkAndParseJson().path("data")).hasSize(1);
    assertThat(receiver.getRequests().getFirst().getText()).contains("endpoint.created", "manual");
    assertThat(receiver.getRequests().getFirst().getHeader("X-Team")).isEqualTo("a");
  }

  @Test
  void secretsFromTemplateEnableEndpoints() throws Exception {
    TlsFiles tls = TestCertificates.createSelfSigned(serverDirectory, "RSA");
    String certificate = Files.readString(tls.certificate());
    String privateKey = Files.readString(tls.key());
    String signingKey = SigningKey.generateKeyText(SigningKey.Kind.ED25519);
    String publicKey = SigningKey.parse(signingKey).orElseThrow().formatVerificationKey();
    String app = svix.addApplication("acme", "{}");
    String endpoint = svix.addEndpoint(app, "main", "{}");
    String oauth =
        "{'enabled':true,'config':{'grantType':'%s','authMethod':'%s','clientId':'id','tokenUrl':'http://127.0.0.1:9/token','scopes':null}}";
    svix.setBody(endpoint + "/secret", "{'key':'" + publicKey + "'}");
    svix.setBody(endpoint + "/headers", "{'headers':{},'sensitive':['X-Auth']}");
    svix.setBody(endpoint + "/oauth", oauth.formatted("refreshToken", "clientSecretPost"));
    svix.setBody(endpoint + "/mtls", "{'enabled':true,'config':{}}");
    svix.setBody(endpoint + "/ca", "{}").put("cert", certificate);
    String jwtEndpoint = svix.addEndpoint(app, "jwt", "{}");
    svix.setBody(jwtEndpoint + "/oauth", oauth.formatted("clientCredentials", "clientSecretJwt"));
    String pollerId = MockSvix.createId("poll", "a");
    svix.addItem(app + "/destination", "{'id':'%s','type':'pollingEndpoint'}".formatted(pollerId));
    svix.setBody("/auth" + app + "/poller/" + pollerId + "/token", "{'token':'sk_poll_***.eu'}");
    List<String> paths = List.of(endpoint, jwtEndpoint, app + "/endpoint/" + pollerId);

    String template = runImportWithProblems("--secrets-template");
    assertThat(readBelay("/app").path("data")).isEmpty();
    Path file = Files.writeString(serverDirectory.resolve("secrets.yaml"), template);
    runImportWithProblems("--secrets", file.toString());
    assertThat(paths).allMatch(this::isDisabled);

    String secrets =
        template
            .replace("X-Auth': ''", "X-Auth': 'header-value'")
            .replace("signing-key: ''", "signing-key: " + signingKey)
            .replace("secret: ''", "secret: 0123")
            .replace("refresh-token: ''", "refresh-token: refresh-value")
            .replace("polling-token: ''", "polling-token: sk_poll_onlyForTests0123456789")
            .replace("jwt-key: ''", "jwt-key: |\n" + privateKey.indent(4))
            .replace("identity: ''", "identity: |\n" + (privateKey + certificate).indent(4));
    Files.writeString(
        file, secrets.replace(signingKey, SigningKey.generateKeyText(SigningKey.Kind.ED25519)));
    assertThat(runImportWithProblems("--secrets", file.toString()))
        .contains("not the private key of Svix's public key");
    assertThat(isDisabled(endpoint)).isTrue();
    Files.writeString(file, secrets);
    runImport("--secrets", file.toString()).assertSuccess();
    assertThat(paths).noneMatch(this::isDisabled);
    assertThat(readBelay(endpoint + "/secret").path("key").asString()).isEqualTo(publicKey);
    assertThat(readBelay(endpoint + "/ca").path("cert").asString()).isEqualTo(certificate);
    assertThat(readBelay(endpoint + "/mtls").path("enabled").asBoolean()).isTrue();
    assertThat(readBelay(endpoint + "/oauth").at("/config/clientId").asString()).isEqualTo("id");
    assertThat(getStateFile()).content().doesNotContain("header-value", "refresh-value");

    List<String> actions = listAuditActions();
    runImport("--secrets", file.toString()).assertSuccess();
    runImport().assertSuccess();
    assertThat(listAuditActions()).isEqualTo(actions);

    Files.writeString(file, secrets.replace("secret: 0123", "secret: 4567") + "ep_mistyped:\n");
    assertThat(runImportWithProblems("--secrets", file.toString()))
        .contains(endpoint + ": oauth\n", "no imported endpoint has this entry's id");

    String tlsFields =
        "tls: {certificate: '%s', key: '%s'}".formatted(tls.certificate(), tls.key());
    server.close();
    startBelay(createYaml("listen: '127.0.0.1:0', " + tlsFields));
    Path clientConfig =
        Files.writeString(
            serverDirectory.resolve("client.yaml"),
            createYaml("listen: '%s', %s".formatted(server.getAdminAddress(), tlsFields)));
    assertThat(
            CliRunner.of(Map.of("SVIX_URL", svix.getUrl()), "--config", clientConfig.toString())
                .withInput(MockSvix.TOKEN + "\n")
                .run("import", "svix", "--svix-token-file", "-", "--state", "" + getStateFile())
                .assertSuccess())
        .contains("0 changed, 3 unchanged");
  }

  @Test
  void invalidInputIsRejectedWithoutQuotingSecrets() {
    for (String yaml : List.of("ep_a:\n  hunter2: x", "ep_a:\n  signing-key: 'hunter2")) {
      assertThat(
              createCli().withInput(yaml).run("import", "svix", "--secrets", "-").assertFailure(2))
          .contains("standard input:2:")
          .doesNotContain("hunter2");
    }
    assertThat(runImport("--concurrency", "0").assertFailure(2)).contains("from 1 to 64");
    assertThat(runImport("--assume-unused", "mlts").assertFailure(2)).contains("mtls");
    assertThat(
            CliRunner.DEFAULT.run("import", "svix", "--svix-url", svix.getUrl()).assertFailure(2))
        .contains("SVIX_TOKEN");
    assertThat(SvixUrl.resolveAddress(null, new Secret("testsk_a.eu")).baseUrl())
        .isEqualTo("https://api.eu.svix.com");
    assertThatThrownBy(() -> SvixUrl.resolveAddress(null, new Secret("a.self-hosted.jwt")))
        .hasMessageContaining("--svix-url");

    svix.addApplication("acme", "{}");
    CliRunner cli = createCli();
    assertThat(new CliRunner(cli.env(), "", true, cli.options()).run("import", "svix").stderr())
        .isEqualTo(
            "\r\033[KImported 0 event types, 1 applications, 0 endpoints. Problems: 0\r\033[K");
  }
}
