about:
  title: PayPal
  secret: the webhook's id, on the app's page in the Developer Dashboard
  dedupe: /id
# The provider documents no timeout.
sender-timeout: 3s
sender-retries: true
algorithm: rsa-sha256
certificate:
  url: header:PayPal-Cert-Url
  allow: 'https://api(-m)?(\.sandbox)?\.paypal\.com/v1/notifications/certs/[\w-]+'
signature: header:PayPal-Transmission-Sig
encoding: base64
timestamp: header:PayPal-Transmission-Time
timestamp-format: rfc3339
# A retry may reuse the original timestamp, and retries continue for three days.
tolerance: 4d
signed: "{header:PayPal-Transmission-Id}|{timestamp}|{secret}|{body-crc32}"
# CRC-32 does not resist a deliberate change, so only one body is accepted per transmission id.
single-use: header:PayPal-Transmission-Id
id: /id
type: /event_type
key: [/resource/id, /resource/dispute_id, /resource/order_id, /resource/merchant_id, /resource/payer_id]
time: /create_time
sample:
  body: '{"id":"WH-$ID","create_time":"$NOW","event_type":"PAYMENT.CAPTURE.COMPLETED","resource":{"id":"test","status":"COMPLETED"}}'
