# A bucket, a database and a reader for the workload cluster `shop`, on AWS.
apiVersion: compose.openova.io/v1alpha1
kind: AWSBucket
metadata:
  name: shop-data
  namespace: default
spec:
  parameters:
    name: acme-123456789012-shop-data
    region: eu-north-1
    tags: {cluster: shop}
  writeConnectionSecretToRef: {name: shop-data}
---
apiVersion: compose.openova.io/v1alpha1
kind: AWSDatabase
metadata:
  name: shop-db
  namespace: default
spec:
  parameters:
    name: acme-shop-db
    region: eu-north-1
    version: "17"
    instanceClass: db.t4g.micro
    tags: {cluster: shop}
  writeConnectionSecretToRef: {name: shop-db}
---
apiVersion: compose.openova.io/v1alpha1
kind: AWSReaderRole
metadata:
  name: shop-reader
  namespace: default
spec:
  parameters:
    name: acme-shop-reader
    accountId: "123456789012"
    resourcePrefix: acme
    description: Reads the data of the cluster shop
    tags: {cluster: shop}
  writeConnectionSecretToRef: {name: shop-reader}
