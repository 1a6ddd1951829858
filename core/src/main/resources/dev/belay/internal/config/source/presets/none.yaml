about:
  title: Any sender, unverified
  secret: none required
  dedupe: X-Event-Id, otherwise /id compared with the latest request
provider: hmac
algorithm: none
