# A bucket and a database for the workload cluster `shop`, on Azure.
apiVersion: compose.openova.io/v1alpha1
kind: AzureResourceGroup
metadata:
  name: shop
  namespace: default
spec:
  parameters:
    name: acme-shop-data
    location: swedencentral
    tags: {cluster: shop}
---
apiVersion: compose.openova.io/v1alpha1
kind: AzureBucket
metadata:
  name: shop-data
  namespace: default
spec:
  parameters:
    name: acmeshopdata
    resourceGroupRef: {name: shop}
    tags: {cluster: shop}
  writeConnectionSecretToRef: {name: shop-data}
---
apiVersion: compose.openova.io/v1alpha1
kind: AzureDatabase
metadata:
  name: shop-db
  namespace: default
spec:
  parameters:
    name: acme-shop-db
    resourceGroupRef: {name: shop}
    version: "16"
    sku: B_Standard_B1ms
    tenantId: 11111111-1111-1111-1111-111111111111
    administrators:
      - {objectId: 22222222-2222-2222-2222-222222222222, name: acme-shop}
    network:
      name: acme-shop-vnet
      addressSpace: 10.60.0.0/16
      subnetPrefix: 10.60.1.0/24
      dnsZone: shop.private.postgres.database.azure.com
    tags: {cluster: shop}
  writeConnectionSecretToRef: {name: shop-db}
