about:
  title: Any sender with a token
  secret: the token that the sender presents
  dedupe: X-Event-Id, otherwise /id compared with the latest request
provider: hmac
algorithm: token
signature: [header:Authorization, header:X-Webhook-Token, header:X-Token, header:X-Api-Key, query:token]
signature-prefix: [Bearer, none]
variants:
  # The secret is user:password.
  - when: {"header:Authorization": "Basic *"}
    signature-prefix: Basic
    encoding: base64
