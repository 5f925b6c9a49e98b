cloud:
  name: local-host

values:
  enabled: false

uniqueKeys:
  - rule: duplicate-name
    field: spec.parameters.namespace
    what: Namespace {spec.parameters.namespace}
    fix: choose another name
