# Example rules for a scrape job named `toolgate`. docs/monitoring.md explains the metrics.
groups:
  - name: toolgate
    rules:
      - alert: ToolgateNodeUnavailable
        expr: up{job="toolgate"} == 0 or toolgate_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} serves no calls. Its log and /readyz say why."
      - alert: ToolgateCannotRecordCalls
        expr: toolgate_journal_writable == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} refuses calls, as it can't record them. Check the disk and the database."
      - alert: ToolgateDatabaseUnreachable
        expr: toolgate_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} gets no answer from its database."
      - alert: ToolgateServerDown
        expr: min by (server) (toolgate_server_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.server }} is down. `toolgate server show` gives the cause."
      - alert: ToolgateCallsFailing
        expr: |
          sum by (server) (rate(toolgate_calls_total{outcome=~"failed|unknown"}[5m]))
            / sum by (server) (rate(toolgate_calls_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the calls to {{ $labels.server }} get no answer."
      - alert: ToolgateShedding
        expr: |
          rate(toolgate_refused_requests_total{code=~"over_budget|.*overloaded|too_many_connections"}[5m]) > 0
            or rate(toolgate_call_problems_total{code=~".*overloaded"}[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} turns requests away as {{ $labels.code }}. Add a node."
      - alert: ToolgateLowOnDescriptors
        expr: process_open_fds{job="toolgate"} / process_max_fds > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is near its limit on open files. Raise the limit."
      - alert: ToolgateLosingSpans
        expr: rate(toolgate_spans_total{result!="sent"}[10m]) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.instance }} loses spans. Check the collector, or sample fewer traces."
