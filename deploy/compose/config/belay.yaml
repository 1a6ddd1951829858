admin:
  listen: 0.0.0.0:8081   # Compose publishes it on the host's loopback only.
  token: ${BELAY_ADMIN_TOKEN}
database: postgres://belay:${POSTGRES_PASSWORD}@postgres:5432/belay
master-key: ${BELAY_MASTER_KEY}

sources:
  # Try it:  belay send test
  test:
    provider: hmac
    secret: ${TEST_SECRET}
    to: [stand-in]

destinations:
  # Belay's health endpoint is a placeholder for your application.
  stand-in:
    url: http://127.0.0.1:8081/healthz
