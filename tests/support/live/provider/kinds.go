package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/crossplane/upjet/v2/pkg/config"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const domain = "hetzner.crossplane.io"

type kind struct {
	group, name, terraformType string
	// Gives the ID by which Terraform looks the resource up. Nil means the external name.
	lookup func(externalName string, parameters fields) string
	// The version of the plugin's schema, which Upjet writes into the state that it seeds.
	schemaVersion int
	// Each sensitive attribute, and the field that refers to its Secret.
	secrets map[string]string
	// The CRD's schema of status.atProvider, which has every other field of spec.forProvider too.
	schema fields
}

var kinds = []*kind{
	{group: "network", name: "Network", terraformType: "hcloud_network"},
	{group: "network", name: "Subnet", terraformType: "hcloud_network_subnet"},
	{group: "network", name: "Firewall", terraformType: "hcloud_firewall"},
	{group: "network", name: "Route", terraformType: "hcloud_network_route"},
	{group: "network", name: "ManagedCertificate", terraformType: "hcloud_managed_certificate", schemaVersion: 1},
	{group: "network", name: "Certificate", terraformType: "hcloud_uploaded_certificate", schemaVersion: 1,
		secrets: map[string]string{"private_key": "privateKeySecretRef"}},
	{group: "server", name: "PlacementGroup", terraformType: "hcloud_placement_group"},
	{group: "server", name: "FloatingIP", terraformType: "hcloud_floating_ip"},
	{group: "server", name: "FloatingIPAssignment", terraformType: "hcloud_floating_ip_assignment"},
	{group: "server", name: "Server", terraformType: "hcloud_server"},
	{group: "server", name: "Snapshot", terraformType: "hcloud_snapshot"},
	{group: "server", name: "SSHKey", terraformType: "hcloud_ssh_key", lookup: zeroIfUnnamed},
	{group: "server", name: "Volume", terraformType: "hcloud_volume", lookup: zeroIfUnnamed},
	{group: "server", name: "VolumeAttachment", terraformType: "hcloud_volume_attachment"},
	{group: "server", name: "NetworkAttachment", terraformType: "hcloud_server_network",
		lookup: joined("-", "server_id", "network_id")},
	{group: "loadbalancer", name: "LoadBalancer", terraformType: "hcloud_load_balancer"},
	{group: "loadbalancer", name: "NetworkAttachment", terraformType: "hcloud_load_balancer_network",
		lookup: joined("-", "load_balancer_id", "network_id")},
	{group: "loadbalancer", name: "LoadBalancerService", terraformType: "hcloud_load_balancer_service",
		lookup: joined("__", "load_balancer_id", "listen_port")},
	{group: "loadbalancer", name: "LoadBalancerTarget", terraformType: "hcloud_load_balancer_target",
		lookup: joined("__", "load_balancer_id", "type", "server_id", "label_selector", "ip")},
}

func zeroIfUnnamed(externalName string, _ fields) string {
	if externalName == "" {
		return "0"
	}
	return externalName
}

// Joins those of the named parameters that are set.
func joined(separator string, names ...string) func(string, fields) string {
	return func(_ string, parameters fields) string {
		var words []string
		for _, name := range names {
			switch value := parameters[name].(type) {
			case nil:
			case float64:
				words = append(words, strconv.FormatFloat(value, 'f', -1, 64))
			default:
				words = append(words, fmt.Sprint(value))
			}
		}
		return strings.Join(words, separator)
	}
}

func (k *kind) gvk() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: k.group + "." + domain, Version: "v1alpha1", Kind: k.name}
}

func (k *kind) config() *config.Resource {
	// With the Terraform CLI, Upjet asks a resource's schema only whether it has an ID.
	hasID := &sdk.Resource{Schema: map[string]*sdk.Schema{"id": {Type: sdk.TypeString}}}
	resource := config.DefaultResource(k.terraformType, hasID, nil, nil)
	resource.ExternalName = config.IdentifierFromProvider
	if k.lookup != nil {
		resource.ExternalName.GetIDFn = func(_ context.Context, name string, parameters, _ fields) (string, error) {
			return k.lookup(name, parameters), nil
		}
	}
	return resource
}

func (k *kind) readSchema(ctx context.Context, manager ctrl.Manager) error {
	crd := &unstructured.Unstructured{}
	crd.SetAPIVersion("apiextensions.k8s.io/v1")
	crd.SetKind("CustomResourceDefinition")
	name := strings.ToLower(k.name) + "s." + k.gvk().Group
	if err := manager.GetAPIReader().Get(ctx, client.ObjectKey{Name: name}, crd); err != nil {
		return err
	}
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	path := strings.Fields("schema openAPIV3Schema properties status properties atProvider")
	var err error
	k.schema, _, err = unstructured.NestedMap(versions[0].(fields), path...)
	return err
}
