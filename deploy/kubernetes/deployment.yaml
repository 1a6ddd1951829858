apiVersion: apps/v1
kind: Deployment
metadata:
  name: belay
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: belay}
  template:
    metadata:
      labels: {app.kubernetes.io/name: belay}
    spec:
      # Covers the preStop delay and draining requests and in-flight attempts. Increase this if a
      # destination's timeout exceeds 30s.
      terminationGracePeriodSeconds: 70
      automountServiceAccountToken: false
      # Service links would define BELAY_* environment variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: belay}
      containers:
        - name: belay
          image: belay
          workingDir: /etc/belay
          envFrom:
            - secretRef: {name: belay}
          ports:
            - {name: public, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          # The probes use the admin listener, which responds until draining has finished.
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Requests continue to arrive until every proxy has removed the terminating pod.
            preStop:
              exec: {command: [sleep, "10"]}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/belay, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: belay}
        - name: tmp
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belay
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: belay}
