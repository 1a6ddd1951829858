admin:
  listen: 0.0.0.0:8081   # For the belay-admin service. Keep it inside the cluster.
  token: ${BELAY_ADMIN_TOKEN}
database: ${DATABASE_URL}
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
