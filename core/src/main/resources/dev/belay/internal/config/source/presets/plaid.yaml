about:
  title: Plaid
  secret: the Production secret in the Plaid Dashboard, under Developers > Keys; also set client-id to the client_id there
  dedupe: nothing, because different events can have equal bodies
sender-timeout: 10s
sender-retries: true
algorithm: ES256
signature: header:Plaid-Verification
jwks-url: https://production.plaid.com/webhook_verification_key/get
key-request:
  json: {client_id: "{client-id}", secret: "{secret}", key_id: "{kid}"}
  not-found: INVALID_WEBHOOK_VERIFICATION_KEY_ID
# The token names no recipient.
audience: off
claims: {iat: "*"}
body-hash: request_body_sha256
type: "{/webhook_type}.{/webhook_code}"
key: [/item_id, /user_id]
time: claim:/iat
sample:
  body: '{"webhook_type":"TRANSACTIONS","webhook_code":"SYNC_UPDATES_AVAILABLE","item_id":"test"}'
