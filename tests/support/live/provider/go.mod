module bp-crossplane/tests/provider

go 1.24.11

require (
	github.com/crossplane/crossplane-runtime/v2 v2.1.0
	github.com/crossplane/upjet/v2 v2.2.0
	k8s.io/api v0.34.3
	k8s.io/apimachinery v0.34.3
	sigs.k8s.io/controller-runtime v0.22.4
)
