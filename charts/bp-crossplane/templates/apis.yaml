{{- /*
The XRDs and Compositions are files rather than templates, so Helm never reads their text as
actions. Each is in apis/<family>/, or apis/<family>.<switch>/ if it needs a second switch.

Helm must fit a release into one Secret, where it stores a chart's own files but not a subchart's.
So the Compositions are in a subchart, with the text that their scripts share in its shared/.
*/}}
{{- if eq .Values.stage "apis" }}
{{- range $files := list .Files (index .Subcharts "bp-compositions").Files }}
{{- range $path, $_ := $files.Glob "apis/*/*.yaml" }}
{{- $folder := dir $path | base | splitList "." }}
{{- $family := get $.Values (first $folder) }}
{{- if and $family.enabled (get $family (rest $folder | first | default "enabled")) }}
{{- /* Only a pipeline is rewritten, so users' descriptions stay as they are. */}}
{{- $parts := $files.Get $path | splitn "\n  pipeline:\n" 2 }}
---
{{ $parts._0 }}
{{- with $steps := $parts._1 }}
{{- range regexFindAll "(?m)^ {10}# include shared/\\S+\n" $steps -1 }}
{{- $steps = replace . ($files.Get (trim . | trimPrefix "# include ") | default .) $steps }}
{{- end }}
{{- /* JSON that is encoded once more is also a Python string literal. */}}
{{- $guard := ($.Values.guard | default dict).enabled | default false | ternary (dict "guard" true) dict }}
{{- /* No script reads the broker's values, and each change of them would revise every plan. */}}
{{- $own := eq (first $folder) "offerings" | ternary (omit $family "broker") $family }}
{{- $settings := merge $guard (dict "cluster" $.Values.cluster (first $folder) $own) | toJson | toJson }}
  pipeline:
{{ $steps | replace "SETTINGS_JSON = \"{}\"" (print "SETTINGS_JSON = " $settings) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
