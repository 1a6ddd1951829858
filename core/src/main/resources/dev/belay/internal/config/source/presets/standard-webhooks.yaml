about:
  title: Standard Webhooks
  secret: the signing secret, whsec_…, or the public key, whpk_…
  dedupe: webhook-id
sender-timeout: 15s
sender-retries: true
signature: header:webhook-signature
signature-separator: space
signature-prefix: "v1,"
encoding: base64
secret-encoding: whsec
timestamp: header:webhook-timestamp
timestamp-format: seconds
signed: "{header:webhook-id}.{timestamp}.{body}"
id: header:webhook-id
type: /type
key: /data/id
time: /timestamp
variants:
  - algorithm: ed25519
    signature-prefix: "v1a,"
    secret-encoding: whpk
sample:
  body: '{"type":"contact.created","timestamp":"$NOW","data":{"id":"$ID"}}'
