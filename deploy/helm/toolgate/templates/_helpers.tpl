{{- define "toolgate.name" -}}
{{ contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "toolgate.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "toolgate.metadata" -}}
name: {{ include "toolgate.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "toolgate.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "toolgate.secret" -}}
{{ required "Set existingSecret to a Secret with database-url, master-key, operator-token and metrics-token" .Values.existingSecret | quote }}
{{- end }}

{{- define "toolgate.url" -}}
{{ required "Set publicBaseUrl to the URL at which clients reach the gateway" .Values.publicBaseUrl }}
{{- end }}
