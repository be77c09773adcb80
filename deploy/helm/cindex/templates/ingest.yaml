{{- range $source := list "ledger" "scan" }}
{{- $own := get $.Values.ingest $source }}
{{- if $own.enabled }}
---
{{ include "cindex.single" (dict "root" $ "component" (print "ingest-" $source) "own" $own "args" (list "ingest" $source "--follow")) }}
{{- end }}
{{- end }}
