// Run by .ci/svix-js, which installs both SDKs next to a copy of this file.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const ROOT = process.env.BELAY_ROOT;
const TOKEN = "only-for-tests-admin-token";
const TEST_OPTIONS = { timeout: 120_000 };

async function startBelay(t) {
  const config = `${mkdtempSync("belay-")}/belay.yaml`;
  writeFileSync(
    config,
    `{listen: "127.0.0.1:0", admin: {listen: "127.0.0.1:0", token: ${TOKEN}},
      outbound: {allow-networks: [127.0.0.1/32], retry: [50ms], headers: both}}`,
  );
  const belay = spawn(`${ROOT}/belay`, ["serve", "--config", config], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => belay.kill() && once(belay, "exit"));
  for await (const line of createInterface({ input: belay.stdout })) {
    if (line.startsWith("Belay is ready")) {
      belay.stdout.resume();
      return `http://${line.match(/127\.0\.0\.1:\d+/g).at(-1)}`;
    }
  }
  throw new Error("Belay did not start.");
}

async function startReceiver(t) {
  const receiver = { status: 200, requests: [] };
  const server = createServer(async (request, response) => {
    receiver.requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(receiver.status, { connection: "close" }).end("response body");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/` });
}

async function waitUntil(t, condition) {
  while (!(await condition())) await sleep(20, null, { signal: t.signal });
}

for (const [sdk, typesField, putMethod, putHeadersMethod] of [
  ["svix1", "filterTypes", "update", "updateHeaders"],
  ["svix2", "eventTypes", "upsert", "setHeaders"],
]) {
  test(`${sdk} supports every API call`, TEST_OPTIONS, async (t) => {
    const { Svix, Webhook } = await import(sdk);
    const [serverUrl, receiver] = [await startBelay(t), await startReceiver(t)];
    const svix = new Svix(TOKEN, { serverUrl });
    const { application, eventType, endpoint, message, messageAttempt } = svix;
    await svix.health.get();

    const app = await application.create({ name: "Acme", uid: "acme" });
    assert.equal((await application.getOrCreate({ name: "Acme", uid: "acme" })).id, app.id);
    await application[putMethod]("acme", { name: "Put", uid: "acme" });
    await application.patch(app.id, { metadata: { a: "b" } });
    assert.deepEqual((await application.list()).data, [await application.get("acme")]);
    await assert.rejects(application.create({ name: "" }), (error) => error.body.detail[0].loc[1] === "name");

    await eventType.create({ name: "t", description: "" });
    await eventType[putMethod]("t", { description: "put" });
    await eventType.patch("t", { deprecated: true });
    assert.equal((await eventType.get("t")).description, "put");
    assert.equal((await eventType.list()).data[0].deprecated, true);

    const createdEndpoint = await endpoint.create("acme", { url: receiver.url, uid: "main", [typesField]: ["t"] });
    assert.deepEqual(createdEndpoint[typesField], ["t"]);
    await endpoint[putMethod]("acme", "main", { url: receiver.url, uid: "main" });
    assert.equal((await endpoint.patch("acme", createdEndpoint.id, { throttleRate: 500 })).throttleRate, 500);
    assert.deepEqual((await endpoint.list("acme")).data, [await endpoint.get("acme", "main")]);
    await endpoint[putHeadersMethod]("acme", "main", { headers: { Authorization: "secret-value" } });
    await endpoint.patchHeaders("acme", "main", { headers: { "X-Shop": "1" } });
    assert.deepEqual(await endpoint.getHeaders("acme", "main"), { headers: { "X-Shop": "1" }, sensitive: ["Authorization"] });
    await endpoint.rotateSecret("acme", "main", {});
    const verifier = new Webhook((await endpoint.getSecret("acme", "main")).key);

    receiver.status = 500;
    const payload = { name: "Zoë 🎈", amount: 1.5 };
    const sentMessage = await message.create("acme", { eventType: "t", eventId: "e1", payload });
    await assert.rejects(message.create("acme", { eventType: "t", eventId: "e1", payload }), { code: 409 });
    await waitUntil(t, async () => (await endpoint.getStats("acme", "main")).fail === 1);
    verifier.verify(receiver.requests[0].body, receiver.requests[0].headers);
    assert.deepEqual(JSON.parse(receiver.requests[0].body), payload);
    assert.deepEqual((await message.get("acme", "e1", { withContent: true })).payload, payload);
    assert.equal((await message.list("acme", { eventTypes: ["t", "u"], after: new Date(0) })).data[0].id, sentMessage.id);

    receiver.status = 200;
    const listAttempts = async () => (await messageAttempt.listByMsg("acme", "e1")).data;
    const recovery = await endpoint.recover("acme", "main", { since: sentMessage.timestamp });
    const task = await svix.backgroundTask.get(recovery.id);
    assert.deepEqual([task.task, task.status, task.data], ["endpoint.recover", "finished", { messagesSent: 1 }]);
    await waitUntil(t, async () => (await listAttempts()).length === 3);
    await messageAttempt.resend("acme", "e1", "main");
    await waitUntil(t, async () => (await listAttempts()).length === 4);
    const [lastAttempt] = (await messageAttempt.listByEndpoint("acme", "main", { withContent: true })).data;
    assert.deepEqual([lastAttempt.status, lastAttempt.triggerType, lastAttempt.response], [0, 1, "response body"]);
    assert.equal((await messageAttempt.listAttemptedMessages("acme", "main")).data[0].statusText, "success");
    assert.equal((await messageAttempt.listAttemptedDestinations("acme", "e1")).data[0].id, createdEndpoint.id);
    await messageAttempt.expungeContent("acme", "e1", lastAttempt.id);
    assert.equal((await messageAttempt.get("acme", "e1", lastAttempt.id)).response, "EXPUNGED");
    await message.expungeContent("acme", "e1");
    const example = await endpoint.sendExample("acme", "main", { eventType: "t" });
    await waitUntil(t, () => receiver.requests.some((request) => request.headers["webhook-id"] === example.id));

    const since = new Date(0);
    assert.equal((await endpoint.bulkReplay("acme", "main", { since, eventTypes: ["other"] })).task, "endpoint.bulk-replay");
    assert.equal((await endpoint.replayMissing("acme", "main", { since })).task, "endpoint.replay");
    assert.equal((await svix.backgroundTask.list({ task: "endpoint.recover" })).data[0].id, recovery.id);
    const deliverAt = new Date(Date.now() + 3_600_000);
    assert.deepEqual((await message.create("acme", { eventType: "t", payload, deliverAt })).deliverAt, deliverAt);
    const spec = { webhooks: { imported: { post: { description: "from OpenAPI" } } } };
    assert.deepEqual((await eventType.importOpenapi({ spec })).data.modified, ["imported"]);

    const code = "function handler(webhook) { webhook.payload = { transformed: true }; return webhook; }";
    await endpoint.transformationPartialUpdate("acme", "main", { code, enabled: true });
    await message.create("acme", { eventType: "t", payload });
    await waitUntil(t, () => receiver.requests.some((request) => request.body === '{"transformed":true}'));

    const operationalEndpoints = svix.operationalWebhook.endpoint;
    const operational = await operationalEndpoints.create({ url: receiver.url, [typesField]: ["endpoint.created"] });
    const operationalVerifier = new Webhook((await operationalEndpoints.getSecret(operational.id)).key);
    const secondEndpoint = await endpoint.create("acme", { url: receiver.url, uid: "second" });
    const findCreatedEvent = () => receiver.requests.find((request) => request.body.includes(secondEndpoint.id));
    await waitUntil(t, findCreatedEvent);
    operationalVerifier.verify(findCreatedEvent().body, findCreatedEvent().headers);
    assert.deepEqual((await operationalEndpoints.list()).data, [await operationalEndpoints.get(operational.id)]);
    await operationalEndpoints.delete(operational.id);

    const integration = await svix.integration.create("acme", { name: "Zapier" });
    const integrationClient = new Svix((await svix.integration.rotateKey("acme", integration.id)).key, { serverUrl });
    assert.equal((await integrationClient.endpoint.list("acme")).data.length, 2);
    await svix.integration.delete("acme", integration.id);
    await assert.rejects(integrationClient.endpoint.list("acme"), { code: 401 });

    const pollingResponse = await fetch(`${serverUrl}/api/v1/app/acme/endpoint`, {
      method: "POST",
      headers: { authorization: `Bearer ${TOKEN}` },
      body: '{"type": "polling"}',
    });
    const pollingId = (await pollingResponse.json()).id;
    const polledMessage = await message.create("acme", { eventType: "t", payload });
    await waitUntil(t, async () => (await message.poller.poll("acme", pollingId)).data.length === 1);
    const page = await message.poller.consumerPoll("acme", pollingId, "worker");
    assert.deepEqual([page.data[0].id, page.data[0].payload], [polledMessage.id, payload]);
    assert.deepEqual((await message.poller.consumerPoll("acme", pollingId, "worker", { iterator: page.iterator })).data, []);
    assert.equal((await message.poller.consumerSeek("acme", pollingId, "worker", { after: since })).iterator, "0");

    if (sdk === "svix2") {
      const oauth = { grantType: "clientCredentials", authMethod: "clientSecretPost", clientId: "c", tokenUrl: receiver.url };
      await endpoint.setOauthConfig("acme", "second", { ...oauth, clientSecret: "s" });
      assert.equal((await endpoint.getOauthConfig("acme", "second")).config.clientId, "c");
      await endpoint.deleteOauthConfig("acme", "second");
      assert.equal((await endpoint.getMtlsConfig("acme", "second")).enabled, false);
      assert.equal((await endpoint.transformation.get("acme", "main")).code, code);
      await message.bulkExpungeContent("acme", { ids: [polledMessage.id] });
    }

    await svix.authentication.expireAll("acme", {});
    const portalClient = new Svix((await svix.authentication.appPortalAccess("acme", {})).token, { serverUrl });
    await portalClient.authentication.logout();
    await assert.rejects(portalClient.authentication.logout(), { code: 401 });
    await eventType.delete("t");
    await endpoint.delete("acme", "main");
    await application.delete("acme");
    await assert.rejects(application.get("acme"), { code: 404 });
  });
}
