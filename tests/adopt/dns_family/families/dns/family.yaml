values:
  enabled: true
externalNames: fleet
nameField: spec.parameters.domain
