about:
  title: CloudEvents
  secret: a token that you choose, which the sender presents
  dedupe: source and id of each event
provider: token
signature: [header:Authorization, header:X-Webhook-Token, header:X-Token, header:X-Api-Key, query:token, query:access_token]
batch: /
id: /id
id-scope: /source
guessed-id: off
type: /type
key: /subject
time: /time
variants:
  # Binary mode: the attributes are headers, and the whole body is the data, even if it is an array.
  - when: {"header:ce-id": "*"}
    batch: off
    id: header:ce-id
    id-scope: header:ce-source
    type: header:ce-type
    key: header:ce-subject
    time: header:ce-time
handshakes:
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
    Content-Type: application/cloudevents+json
  body: '{"specversion":"1.0","id":"$ID","source":"/test","type":"belay.test","subject":"test/1","time":"$NOW","data":{}}'
