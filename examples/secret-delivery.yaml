# Keeps the Secret `database` of this namespace in the cluster `workload`, as shop/database.
apiVersion: compose.openova.io/v1alpha1
kind: SecretDelivery
metadata:
  name: shop-database
  namespace: infrastructure
spec:
  parameters:
    secretName: database
    cluster: workload
    target: {namespace: shop, name: database}
