# The claims of AWS, Azure and GCP, and what their providers need.
cloud-ids-blank:
  cloud: azure
  inputs: ["      azure:\n", "      azure: # warning: cloud\n"]
  says: fill in providerConfig.subscriptionId, providerConfig.tenantId, providerConfig.clientId

cloud-own-provider-config:
  cloud: gcp
  inputs: ['projectId: ""', "create: false"]

cloud-activates-everything:
  cloud: aws
  inputs: ["crossplaneValues: {provider: {defaultActivations: []}}", "crossplaneValues: {} # warning: cloud"]
  says: "provider.defaultActivations: []"

cloud-names:
  cloud: aws
  claims: |
    @AWSBucket
    metadata: {name: first, namespace: default}
    spec:
      parameters: {name: twice-claimed, region: eu-north-1}
    ---
    @AWSBucket
    metadata: {name: second, namespace: default}
    spec:
      parameters: {name: twice-claimed, region: us-east-1} # error: duplicate-name
    ---
    @AWSBucket
    metadata:
      name: third
      namespace: default
      annotations: {crossplane.io/external-name: another}
    spec: # error: composition
      parameters: {name: mine, region: eu-north-1}
  says: a claim adopts by repeating parameters.name
