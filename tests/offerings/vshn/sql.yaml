# Kind tables for what mariadb.yaml composes of provider-sql.
apiVersion: mysql.sql.crossplane.io/v1alpha1
kind: ProviderConfig
fields:
  spec.credentials.source: {type: string, required: true}
  spec.credentials.connectionSecretRef.namespace: {type: string, required: true}
  spec.credentials.connectionSecretRef.name: {type: string, required: true}
---
apiVersion: mysql.sql.crossplane.io/v1alpha1
kind: Database
id: "{metadata.name}"
reports: {}
forProvider:
  binlog: boolean
---
apiVersion: mysql.sql.crossplane.io/v1alpha1
kind: User
id: "{metadata.name}"
reports: {}
forProvider:
  passwordSecretRef.namespace: {type: string, required: true}
  passwordSecretRef.name: {type: string, required: true}
  passwordSecretRef.key: {type: string, required: true}
---
apiVersion: mysql.sql.crossplane.io/v1alpha1
kind: Grant
reports: {}
forProvider:
  privileges[]: string
  user: string
  database: string
