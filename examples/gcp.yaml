# A bucket, a database and a reader for the workload cluster `shop`, on GCP.
apiVersion: compose.openova.io/v1alpha1
kind: GCPBucket
metadata:
  name: shop-data
  namespace: default
spec:
  parameters:
    name: acme-123456789012-shop-data
    project: acme-prod
    location: europe-north1
    labels: {cluster: shop}
  writeConnectionSecretToRef: {name: shop-data}
---
apiVersion: compose.openova.io/v1alpha1
kind: GCPDatabase
metadata:
  name: shop-db
  namespace: default
spec:
  parameters:
    name: acme-shop-db
    project: acme-prod
    region: europe-north1
    version: "17"
    tier: db-f1-micro
    network: acme-shop
    privateRange: {name: acme-shop-psa}
    iamUsers: [acme-shop-r@acme-prod.iam]
    labels: {cluster: shop}
  writeConnectionSecretToRef: {name: shop-db}
---
apiVersion: compose.openova.io/v1alpha1
kind: GCPReader
metadata:
  name: shop-reader
  namespace: default
spec:
  parameters:
    name: acme-shop-r
    project: acme-prod
    displayName: acme reader (shop)
    bucketRefs: [{name: shop-data}]
    impersonators: ["serviceAccount:acme-reader@acme-prod.iam.gserviceaccount.com"]
  writeConnectionSecretToRef: {name: shop-reader}
