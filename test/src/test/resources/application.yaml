spring.main.banner-mode: off
logging.level.root: "off"
belay:
  sources:
    psp: {provider: hmac, secret: only-for-tests, id: /id, key: /order, to: [payments]}
  destinations:
    payments: {ordered: true}
    warehouse: {url: "http://localhost:3000/orders"}
