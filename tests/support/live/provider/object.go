package main

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"strings"

	xpv1 "github.com/crossplane/crossplane-runtime/v2/apis/common/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type fields = map[string]any

// Object is a managed resource of any kind. Maps stand where the real provider has generated structs.
type Object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              struct {
		xpv1.ResourceSpec `json:",inline"`
		ForProvider       fields `json:"forProvider"`
		// The real provider's first update of an object adds this. That raises the generation,
		// and so repeats the first observation, which the same update has discarded.
		InitProvider fields `json:"initProvider"`
	} `json:"spec"`
	Status struct {
		xpv1.ResourceStatus `json:",inline"`
		AtProvider          fields `json:"atProvider,omitempty"`
	} `json:"status,omitempty"`
}

type ObjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Object `json:"items"`
}

// In the real provider's structs, a reference to a Secret is no pointer, so it is never absent.
func (o *Object) UnmarshalJSON(text []byte) error {
	type plain Object
	if err := json.Unmarshal(text, (*plain)(o)); err != nil {
		return err
	}
	for _, parameters := range []*fields{&o.Spec.ForProvider, &o.Spec.InitProvider} {
		if *parameters == nil {
			*parameters = fields{}
		}
		for _, each := range kinds {
			for _, name := range each.secrets {
				if each.name == o.Kind && (*parameters)[name] == nil {
					(*parameters)[name] = fields{"namespace": "", "name": "", "key": ""}
				}
			}
		}
	}
	return nil
}

func clone[T any](original *T) *T {
	copied := new(T)
	text, err := json.Marshal(original)
	if err = errors.Join(err, json.Unmarshal(text, copied)); err != nil {
		panic(err)
	}
	return copied
}

func (o *Object) DeepCopyObject() runtime.Object     { return clone(o) }
func (l *ObjectList) DeepCopyObject() runtime.Object { return clone(l) }

// What crossplane-runtime asks of a cluster-scoped managed resource.

func (o *Object) GetCondition(name xpv1.ConditionType) xpv1.Condition {
	return o.Status.GetCondition(name)
}
func (o *Object) SetConditions(all ...xpv1.Condition)              { o.Status.SetConditions(all...) }
func (o *Object) GetDeletionPolicy() xpv1.DeletionPolicy           { return o.Spec.DeletionPolicy }
func (o *Object) SetDeletionPolicy(it xpv1.DeletionPolicy)         { o.Spec.DeletionPolicy = it }
func (o *Object) GetManagementPolicies() xpv1.ManagementPolicies   { return o.Spec.ManagementPolicies }
func (o *Object) SetManagementPolicies(it xpv1.ManagementPolicies) { o.Spec.ManagementPolicies = it }
func (o *Object) GetProviderConfigReference() *xpv1.Reference      { return o.Spec.ProviderConfigReference }
func (o *Object) SetProviderConfigReference(it *xpv1.Reference)    { o.Spec.ProviderConfigReference = it }
func (o *Object) GetWriteConnectionSecretToReference() *xpv1.SecretReference {
	return o.Spec.WriteConnectionSecretToReference
}
func (o *Object) SetWriteConnectionSecretToReference(it *xpv1.SecretReference) {
	o.Spec.WriteConnectionSecretToReference = it
}

// What Upjet asks.

func (o *Object) GetTerraformResourceType() string               { return o.kind().terraformType }
func (o *Object) GetTerraformSchemaVersion() int                 { return o.kind().schemaVersion }
func (o *Object) GetConnectionDetailsMapping() map[string]string { return o.kind().secrets }
func (o *Object) GetInitParameters() (fields, error)             { return fields{}, nil }
func (o *Object) GetMergedParameters(bool) (fields, error)       { return o.GetParameters() }
func (o *Object) LateInitialize([]byte) (bool, error)            { return false, errors.ErrUnsupported }
func (o *Object) SetParameters(fields) error                     { return errors.ErrUnsupported }

func (o *Object) GetID() string {
	id, _ := o.Status.AtProvider["id"].(string)
	return id
}

func (o *Object) GetParameters() (fields, error) {
	return convert(o.Spec.ForProvider, o.kind().schema, asIs, snakeCase).(fields), nil
}

func (o *Object) GetObservation() (fields, error) {
	return convert(o.Status.AtProvider, o.kind().schema, asIs, snakeCase).(fields), nil
}

// The real provider decodes the state over its last observation, so a map never loses a key.
func (o *Object) SetObservation(state fields) error {
	observed := convert(state, o.kind().schema, snakeCase, asIs).(fields)
	if before, ok := o.Status.AtProvider["labels"].(fields); ok && state["labels"] != nil {
		maps.Copy(before, state["labels"].(fields))
		observed["labels"] = before
	}
	o.Status.AtProvider = observed
	return nil
}

func (o *Object) kind() *kind {
	for _, each := range kinds {
		if each.gvk() == o.GroupVersionKind() {
			return each
		}
	}
	panic("no such kind: " + o.GroupVersionKind().String())
}

// Respells the fields that the schema names, and leaves out what `omitempty` would.
func convert(value any, schema fields, from, to func(string) string) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for index, item := range value {
			items[index] = convert(item, schema["items"].(fields), from, to)
		}
		return items
	case fields:
		properties, isStruct := schema["properties"].(fields)
		if !isStruct {
			return value
		}
		converted := fields{}
		for name, property := range properties {
			if field := value[from(name)]; !isEmpty(field) {
				converted[to(name)] = convert(field, property.(fields), from, to)
			}
		}
		return converted
	}
	return value
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case fields:
		return len(value) == 0
	}
	return value == nil
}

var capital = regexp.MustCompile("[A-Z]")

func snakeCase(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "_$0")) }
func asIs(name string) string      { return name }
