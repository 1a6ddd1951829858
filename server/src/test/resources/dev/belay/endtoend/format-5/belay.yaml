# The configuration that these databases were written with. They never change: each format has its own directory.
listen: 127.0.0.1:0
admin: {listen: 127.0.0.1:0, token: only-for-tests-admin-token}
database: ${DATABASE}
master-key: b25seS1mb3ItdGVzdHMtbWFzdGVyLWtleS0wMTIzNDU=
retention: 3650d
dedupe-window: 3650d
outbound: {allow-networks: [127.0.0.0/8]}
sources:
  shop: {provider: none, id: /id, type: /type, key: /order, to: [app]}
destinations:
  app:
    url: ${APP}
    types: ["order.*"]
    max-age: 3650d
    ordered: {version: /version, stale: skip}
