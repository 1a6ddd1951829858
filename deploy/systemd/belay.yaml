# /etc/belay/belay.yaml. ${NAME} reads /etc/belay/belay.env, and ${file:PATH} reads a file.
listen: 0.0.0.0:8080
database: /var/lib/belay

# To serve TLS, listen on 443, and have certbot's deploy hook copy its two files here.
# tls:
#   certificate: fullchain.pem
#   key: privkey.pem

# sources:
#   stripe:
#     provider: stripe
#     secret: ${STRIPE_SECRET}
#     to: [shop]
#
# destinations:
#   shop:
#     url: http://localhost:3000/webhooks/stripe
