spring:
  sql.init.mode: always          # runs schema.sql

belay:
  sources:
    psp:                         # the payment provider, served at /in/psp
      provider: hmac             # X-Signature: hex HMAC-SHA256 of the body
      secret: ${PSP_SECRET}
      id: /id
      key: /order
      to: [payments]
  destinations:
    payments: {ordered: true}    # sequential per order, in arrival order
    receipts: {ordered: true}
