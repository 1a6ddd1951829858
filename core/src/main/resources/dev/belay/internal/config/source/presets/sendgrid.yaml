about:
  title: SendGrid
  secret: the Event Webhook's verification key, in base64, under Settings > Mail Settings
  dedupe: /sg_event_id of each item, otherwise its content
# The provider documents no timeout.
sender-timeout: 3s
sender-retries: true
algorithm: ecdsa-sha256
signature: header:X-Twilio-Email-Event-Webhook-Signature
encoding: base64
secret-encoding: base64
timestamp: header:X-Twilio-Email-Event-Webhook-Timestamp
# The provider's SDK does not check the timestamp, and a retry may reuse it, so the tolerance covers the retry period.
tolerance: 2d
signed: "{timestamp}{body}"
batch: /
id: /sg_event_id
# For the events that lack an id. Each contains its recipient and timestamp.
dedupe-body: true
type: /event
key: /sg_message_id
# For a source that sets key to the email address.
personal-key: true
time: /timestamp
sample:
  body: '[{"sg_event_id":"$ID","sg_message_id":"test","event":"delivered","email":"test@example.com"}]'
