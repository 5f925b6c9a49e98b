// A stand-in for provider-hetzner v0.2.0, whose module cannot be downloaded as a dependency.
//
// It runs the same Upjet, crossplane-runtime, Terraform and hcloud plugin, and takes the same
// flags. Known differences: it serves only the cluster-scoped kinds in kinds.go, resolves no
// `...Ref` or `...Selector` field, never late-initializes, and tracks no ProviderConfig's users.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"time"

	xpcontroller "github.com/crossplane/crossplane-runtime/v2/pkg/controller"
	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/ratelimiter"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	upjet "github.com/crossplane/upjet/v2/pkg/controller"
	"github.com/crossplane/upjet/v2/pkg/controller/handler"
	"github.com/crossplane/upjet/v2/pkg/terraform"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

var (
	poll             = flag.Duration("poll", 10*time.Minute, "how often each resource is observed")
	reconcileRate    = flag.Int("max-reconcile-rate", 10, "reconciles a second")
	terraformVersion = flag.String("terraform-version", "", "")
	pluginSource     = flag.String("terraform-provider-source", "", "")
	pluginVersion    = flag.String("terraform-provider-version", "", "")
	_                = flag.String("metrics-bind-address", "", "ignored: there are no metrics")
	_                = flag.String("certs-dir", "", "ignored: there are no webhooks")
)

func main() {
	flag.Parse()
	ctrl.SetLogger(zap.New())
	options := xpcontroller.Options{
		Logger:                  logging.NewNopLogger(),
		GlobalRateLimiter:       ratelimiter.NewGlobal(*reconcileRate),
		MaxConcurrentReconciles: *reconcileRate,
	}
	workspaces := terraform.NewWorkspaceStore(options.Logger)
	ctx := ctrl.SetupSignalHandler()
	ended := make(chan error)
	for _, each := range kinds {
		go func() { ended <- each.serve(ctx, options, workspaces) }()
	}
	log.Fatal(<-ended)
}

// A scheme maps a Go type to one kind, and all kinds share Object. So each has its own manager.
func (k *kind) serve(ctx context.Context, options xpcontroller.Options, workspaces upjet.Store) error {
	gvk := k.gvk()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(gvk, &Object{})
	scheme.AddKnownTypeWithName(gvk.GroupVersion().WithKind(gvk.Kind+"List"), &ObjectList{})
	metav1.AddToGroupVersion(scheme, gvk.GroupVersion())
	if err := corev1.AddToScheme(scheme); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Scheme:  scheme,
		Metrics: metrics.Options{BindAddress: "0"},
	})
	if err != nil {
		return err
	}
	if err := k.readSchema(ctx, manager); err != nil {
		return err
	}

	name := managed.ControllerName(gvk.String())
	events := handler.NewEventHandler(handler.WithLogger(options.Logger))
	callbacks := upjet.NewAPICallbacks(manager, resource.ManagedKind(gvk), upjet.WithEventHandler(events))
	connector := upjet.NewConnector(manager.GetClient(), workspaces, terraformSetup, k.config(),
		upjet.WithConnectorEventHandler(events), upjet.WithCallbackProvider(callbacks))
	finalizer := resource.NewAPIFinalizer(manager.GetClient(), managed.FinalizerName)
	reconciler := managed.NewReconciler(manager, resource.ManagedKind(gvk),
		managed.WithExternalConnector(connector),
		managed.WithRecorder(event.NewAPIRecorder(manager.GetEventRecorderFor(name))),
		managed.WithFinalizer(terraform.NewWorkspaceFinalizer(workspaces.(terraform.StoreCleaner), finalizer)),
		managed.WithTimeout(3*time.Minute),
		managed.WithInitializers(),
		managed.WithPollInterval(*poll),
		managed.WithManagementPolicies(),
	)
	changed := builder.WithPredicates(resource.DesiredStateChanged())
	err = ctrl.NewControllerManagedBy(manager).
		Named(name).
		WithOptions(options.ForControllerRuntime()).
		Watches(&Object{}, events, changed).
		Complete(ratelimiter.NewReconciler(name, reconciler, options.GlobalRateLimiter))
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}

// The Secret of the object's ProviderConfig holds the plugin's settings, as JSON.
func terraformSetup(ctx context.Context, kube client.Client, object resource.Managed) (terraform.Setup, error) {
	setup := terraform.Setup{
		Version:     *terraformVersion,
		Requirement: terraform.ProviderRequirement{Source: *pluginSource, Version: *pluginVersion},
	}
	config := &unstructured.Unstructured{}
	config.SetAPIVersion(domain + "/v1beta1")
	config.SetKind("ProviderConfig")
	name := object.(*Object).GetProviderConfigReference().Name
	if err := kube.Get(ctx, client.ObjectKey{Name: name}, config); err != nil {
		return setup, err
	}
	ref, _, _ := unstructured.NestedStringMap(config.Object, "spec", "credentials", "secretRef")
	secret := &corev1.Secret{}
	if err := kube.Get(ctx, client.ObjectKey{Namespace: ref["namespace"], Name: ref["name"]}, secret); err != nil {
		return setup, err
	}
	err := json.Unmarshal(secret.Data[ref["key"]], &setup.Configuration)
	return setup, err
}
