{{- if .Values.ingress.enabled }}
{{- $host := (include "toolgate.url" . | urlParse).hostname }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ $host | quote }}]
      secretName: {{ . | quote }}
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "toolgate.name" . }}
                port:
                  name: http
{{- end }}
