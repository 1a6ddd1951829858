about:
  title: Discord
  secret: the application's public key, in hexadecimal, under General Information in the Developer Portal
  dedupe: the body
sender-timeout: 3s
sender-retries: true
algorithm: ed25519
signature: header:X-Signature-Ed25519
secret-encoding: hex
timestamp: header:X-Signature-Timestamp
# The provider's SDK does not check the timestamp, and a retry may reuse it, so the tolerance covers the retry period.
tolerance: 2d
signed: "{timestamp}{body}"
# The body contains the event's timestamp.
dedupe-body: true
type: /event/type
time: /event/timestamp
answer: {status: 204}
handshakes:
  - when: {/type: "0"}
    answer: {status: 204}
  # Type 1 is an event if it has an event field, and otherwise the ping of an interactions URL.
  - when: {/type: "1", /event/type: absent}
    answer:
      headers: {Content-Type: application/json}
      body: '{"type":1}'
sample:
  body: '{"version":1,"application_id":"1","type":1,"event":{"type":"APPLICATION_AUTHORIZED","timestamp":"$NOW","data":{"user":{"id":"$ID"}}}}'
