# What the chart's value packages.runtimes sets. The values' schema judges what is inside.
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
fields:
  spec.deploymentTemplate.spec.selector: {type: any, required: true}
  spec.deploymentTemplate.spec.template: {type: any, required: true}
