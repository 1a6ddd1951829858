# Belay's configuration. Sources and destinations are reloaded when you save this file, and
# `belay check` validates it. It contains secrets, so keep it out of version control, or write
# ${NAME} to read a value from the environment.

listen: 0.0.0.0:8080       # The public listener. Providers send webhooks to /in/<source>.
admin:
  listen: 127.0.0.1:8081   # The admin API and the console. The token is in data/admin-token.
database: ./data

sources:
  # Try it:  belay send test
  test:
    provider: hmac
    secret: FRESH_SECRET
    to: [stand-in]

  # To put Belay in front of an application that receives Stripe webhooks:
  #  1. Uncomment `stripe` here and `shop` below, and fill in the secret and the URL.
  #  2. In Stripe's dashboard, change the endpoint's URL to https://<this host>/in/stripe.
  # The application needs no change: Belay re-signs every delivery attempt with the same secret.
  # `belay providers` lists the other providers.
  #
  # stripe:
  #   provider: stripe
  #   secret: whsec_...    # The endpoint's signing secret, from Stripe's dashboard.
  #   to: [shop]
  #   # Optional: recover the events whose webhook never arrived, with a read-only API key.
  #   # reconcile: {api-key: rk_live_..., endpoint: we_...}

destinations:
  # A placeholder for your application: Belay's own health check, which responds with 200.
  # Belay sets BELAY_LISTEN_URL from `listen`.
  stand-in:
    url: ${BELAY_LISTEN_URL}/healthz

  # shop:
  #   url: http://localhost:3000/webhooks/stripe
