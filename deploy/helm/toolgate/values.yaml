image:
  # Required: where you pushed the image that deploy/docker/Dockerfile builds.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: the URL at which clients reach the gateway, such as https://tools.example.com.
publicBaseUrl: ""

# Required: a Secret with the keys database-url, master-key, operator-token and metrics-token.
existingSecret: ""

replicas: 3

# Threads that serve calls, in each pod.
workers: 2

# Where your ingress controller's pods are, as CIDRs. Without it, all clients share its address.
trustedProxies: []

drain:
  # How long a stopping pod goes on taking calls, while load balancers notice that it is leaving.
  delaySeconds: 10
  # How long its calls in flight then have to finish.
  timeSeconds: 30

# Stdio servers run in the pod, and count towards its memory.
resources:
  requests:
    cpu: 250m
    memory: 256Mi
  limits:
    memory: 2Gi

# The most that the homes and caches of stdio servers may fill. They go when the pod does.
scratchSize: 4Gi

service:
  type: ClusterIP
  port: 80
  annotations: {}

# Its host is that of publicBaseUrl.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# These go into the pod as they are.
env: []
volumes: []
volumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
