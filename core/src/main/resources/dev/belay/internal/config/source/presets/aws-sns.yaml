about:
  title: Amazon SNS
  secret: none; list the topic ARNs under topics
  dedupe: /MessageId
sender-timeout: 15s
sender-retries: true
algorithm: rsa-sha256
certificate:
  url: /SigningCertURL
  # Matches only region names, because sns.s3-us-west-2.amazonaws.com would be a third party's S3 bucket.
  allow: 'https://sns\.([a-z]{2,4}(-[a-z]+){1,3}-\d\.amazonaws\.com(\.cn)?|eusc(-[a-z]+){1,3}-\d\.amazonaws\.eu)/SimpleNotificationService-\w+\.pem'
signature: /Signature
encoding: base64
signed: "{sns-fields}"
topic: /TopicArn
id: /MessageId
ignore: [/Signature, /SigningCertURL, /UnsubscribeURL]
type: /Type
key: /TopicArn
time: /Timestamp
variants:
  - when: {/SignatureVersion: "1"}
    algorithm: rsa-sha1
handshakes:
  - when: {/Type: SubscriptionConfirmation}
    visit:
      url: /SubscribeURL
      allow: 'https://sns\.([a-z]{2,4}(-[a-z]+){1,3}-\d\.amazonaws\.com(\.cn)?|eusc(-[a-z]+){1,3}-\d\.amazonaws\.eu)/\?Action=ConfirmSubscription&.*'
sample:
  body: '{"Type":"Notification","MessageId":"$ID","Message":"test","Timestamp":"$NOW","SignatureVersion":"2"}'
