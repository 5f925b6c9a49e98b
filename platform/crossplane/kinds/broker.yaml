# What the chart runs the service broker with. The tests have a real API server judge the details.
apiVersion: apps/v1
kind: Deployment
scope: Namespaced
fields:
  spec: any
---
apiVersion: v1
kind: Service
scope: Namespaced
fields:
  spec: any
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
scope: Namespaced
fields:
  rules[]: any
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
scope: Namespaced
fields:
  roleRef: any
  subjects[]: any
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
fields:
  roleRef: any
  subjects[]: any
