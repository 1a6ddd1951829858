about:
  title: Any HMAC sender
  secret: the secret that the sender signs with
  dedupe: X-Event-Id, otherwise /id compared with the latest request
sender-timeout: 3s
sender-retries: true
signature: header:X-Signature
signature-prefix: [none, "sha256=", "sha1=", "sha512="]
id: header:X-Event-Id
guessed-id: /id
type: /type
sample:
  body: '{"id":"$ID","type":"belay.test"}'
