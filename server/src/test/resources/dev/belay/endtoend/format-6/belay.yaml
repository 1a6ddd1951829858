# The configuration that wrote the databases in this directory. They never change.
listen: 127.0.0.1:0
admin: {listen: 127.0.0.1:0, token: only-for-tests-admin-token}
database: ${DATABASE}
master-key: b25seS1mb3ItdGVzdHMtbWFzdGVyLWtleS0wMTIzNDU=
retention: 3650d
dedupe-window: 3650d
outbound: {allow-networks: [127.0.0.0/8], retry: [365d, 365d], max-age: 3650d, disable-after: 365d}
sources:
  shop: {provider: none, id: /id, type: /type, key: /order, to: [app]}
  billing: {provider: none, id: /id, key: /order, to: [retrying]}
  history: {provider: none, id: /id, to: [archive]}
  carrier: {provider: none, id: /id, key: /parcel, to: [tracking]}
  stripe: {provider: stripe, secret: whsec_onlyForTestsStripe0123456789, to: [signed]}
  github: {provider: github, secret: only-for-tests-github-secret, to: [signed]}
destinations:
  app:
    url: ${APP}/app
    types: ["order.*"]
    max-age: 3650d
    ordered: {version: /version, stale: skip}
  retrying:
    url: ${APP}/retrying
    retry: [365d, 365d]
    max-age: 3650d
    ordered: true
  archive:
    url: ${APP}/archive
    max-age: 3650d
  tracking:
    url: ${APP}/tracking
    max-age: 3650d
    spread: 2
    ordered: {version: /version, stale: skip}
  signed:
    url: ${APP}/signed
    max-age: 3650d
