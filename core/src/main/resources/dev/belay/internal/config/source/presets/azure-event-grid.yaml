about:
  title: Azure Event Grid
  secret: a token that you choose, added to the endpoint's URL as ?token=…
  dedupe: /id of each item, with its topic and content
provider: token
sender-timeout: 30s
sender-retries: true
batch: /
id: /id
# The publisher chooses the id, and IoT Hub is known to reuse ids.
unique-id: false
id-scope: [/topic, /source]
guessed-id: off
type: [/eventType, /type]
key: /subject
time: [/eventTime, /time]
handshakes:
  - when: {/0/eventType: Microsoft.EventGrid.SubscriptionValidationEvent}
    answer:
      json: {validationResponse: "{/0/data/validationCode}"}
  # A subscription that delivers in the CloudEvents schema.
  - when: {method: OPTIONS, "header:WebHook-Request-Origin": "*"}
    # The specification does not require credentials on this request.
    unsigned: true
    answer:
      headers:
        WebHook-Allowed-Origin: "{header:WebHook-Request-Origin}"
        WebHook-Allowed-Rate: "*"
        Allow: POST
sample:
  headers:
    aeg-event-type: Notification
  body: '[{"id":"$ID","topic":"/test","subject":"test/1","eventType":"Belay.Test","eventTime":"$NOW","data":{},"dataVersion":"1"}]'
