# The scenarios of docs/guides/ordering.md. Run: ./belay serve --config examples/order/belay.yaml
listen: 127.0.0.1:8080

sources:
  payments:
    provider: hmac
    secret: only-an-example
    id: /id
    to: [shop]
  carrier:
    provider: hmac
    secret: only-an-example
    id: /id
    key: /shipment
    to: [tracking]
  orders:
    provider: hmac
    secret: only-an-example
    id: /id
    key: /order
    to: [fulfilment]

destinations:
  shop:
    url: http://localhost:3000/payments
  tracking:
    url: http://localhost:3000/shipments
    ordered:
      stages: [shipment.created, shipment.picked_up, shipment.in_transit, shipment.delivered]
      stale: skip
  fulfilment:
    url: http://localhost:3000/orders
    ordered:
      transitions:
        order.created: [order.paid, order.cancelled]
        order.paid: [order.cancelled]
      stale: skip
