{{- $repository := required "Set image.repository to where you pushed the image that deploy/docker/Dockerfile builds" .Values.image.repository -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "toolgate.selector" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      # A service named toolgate would otherwise add TOOLGATE_* variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.drain.delaySeconds .Values.drain.timeSeconds 20 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: toolgate
          image: "{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: TOOLGATE_PUBLIC_BASE_URL
              value: {{ include "toolgate.url" . | quote }}
            - name: TOOLGATE_WORKERS
              value: {{ .Values.workers | quote }}
            - name: TOOLGATE_DRAIN_DELAY
              value: {{ .Values.drain.delaySeconds | quote }}
            - name: TOOLGATE_DRAIN_TIME
              value: {{ .Values.drain.timeSeconds | quote }}
            - name: TOOLGATE_LOG_FORMAT
              value: json
            {{- with .Values.trustedProxies }}
            - name: TOOLGATE_TRUSTED_PROXY
              value: {{ join "," . | quote }}
            {{- end }}
            {{- range list "database-url" "master-key" "operator-token" "metrics-token" }}
            - name: TOOLGATE_{{ . | upper | replace "-" "_" }}
              valueFrom:
                secretKeyRef:
                  name: {{ include "toolgate.secret" $ }}
                  key: {{ . }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          # Migrations run before the first answer.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          # Not /readyz: a restart does not bring a database back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: scratch, mountPath: /var/lib/toolgate}
            - {name: tmp, mountPath: /tmp}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: scratch
          emptyDir:
            sizeLimit: {{ .Values.scratchSize }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "toolgate.selector" . | nindent 14 }}
      {{- $placement := pick .Values "nodeSelector" "tolerations" "affinity" }}
      {{- range $field, $value := set $placement "imagePullSecrets" .Values.image.pullSecrets }}
      {{- with $value }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
