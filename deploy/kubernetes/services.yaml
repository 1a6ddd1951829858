# Point your Ingress or Gateway at this service.
apiVersion: v1
kind: Service
metadata:
  name: belay
spec:
  selector: {app.kubernetes.io/name: belay}
  ports:
    - {name: http, port: 80, targetPort: public}
---
# The console, both APIs and metrics.
apiVersion: v1
kind: Service
metadata:
  name: belay-admin
spec:
  selector: {app.kubernetes.io/name: belay}
  ports:
    - {name: http, port: 8081, targetPort: admin}
