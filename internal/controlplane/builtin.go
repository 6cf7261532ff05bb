package controlplane

import (
	"errors"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/value"
	"k8s.io/utils/ptr"
)

// builtinGroups is what is served beside custom resources.
var builtinGroups = []struct {
	version schema.GroupVersion
	kinds   []builtin
	lists   []runtime.Object // for each kind, its list type in this group
}{
	{
		corev1.SchemeGroupVersion,
		[]builtin{namespaces, secrets, configMaps, events},
		[]runtime.Object{&corev1.NamespaceList{}, &corev1.SecretList{}, &corev1.ConfigMapList{}, &corev1.EventList{}},
	},
	{eventsv1.SchemeGroupVersion, []builtin{events}, []runtime.Object{&eventsv1.EventList{}}},
	{coordinationv1.SchemeGroupVersion, []builtin{leases}, []runtime.Object{&coordinationv1.LeaseList{}}},
	{appsv1.SchemeGroupVersion, []builtin{revisions}, []runtime.Object{&appsv1.ControllerRevisionList{}}},
}

var revisions = &kind[*appsv1.ControllerRevision]{
	resource:  appsv1.SchemeGroupVersion.WithResource("controllerrevisions"),
	list:      &appsv1.ControllerRevisionList{},
	validName: validation.NameIsDNSSubdomain,
	columns:   []string{"Name", "Revision", "Age"},
	cells: func(r *appsv1.ControllerRevision) []any {
		return []any{r.Name, r.Revision, age(r.CreationTimestamp.Time)}
	},
}

var leases = &kind[*coordinationv1.Lease]{
	resource:  coordinationv1.SchemeGroupVersion.WithResource("leases"),
	list:      &coordinationv1.LeaseList{},
	validName: validation.NameIsDNSSubdomain,
	columns:   []string{"Name", "Holder", "Age"},
	cells: func(l *coordinationv1.Lease) []any {
		return []any{l.Name, ptr.Deref(l.Spec.HolderIdentity, ""), age(l.CreationTimestamp.Time)}
	},
}

// builtin is a kind, whatever its Go type.
type builtin interface {
	stored() (schema.GroupVersionResource, runtime.Object)
	addToScheme(*runtime.Scheme) error
	newStore(*runtime.Scheme, options.EtcdOptions, value.ResourceTransformers) (*store, error)
}

// installBuiltins serves builtinGroups, and returns the store of Namespaces.
func installBuiltins(s *server.GenericAPIServer, etcd options.EtcdOptions, encryption value.ResourceTransformers) (rest.Getter, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	stores := map[builtin]*store{}
	for _, group := range builtinGroups {
		resources := map[string]rest.Storage{}
		for _, k := range group.kinds {
			if stores[k] == nil {
				if stores[k], err = k.newStore(scheme, etcd, encryption); err != nil {
					return nil, err
				}
			}
			resource, _ := k.stored()
			resources[resource.Resource] = stores[k]
		}

		info := server.NewDefaultAPIGroupInfo(group.version.Group, scheme, runtime.NewParameterCodec(scheme), serializer.NewCodecFactory(scheme))
		info.VersionedResourcesStorageMap[group.version.Version] = resources
		if group.version.Group == corev1.GroupName {
			err = s.InstallLegacyAPIGroup(server.DefaultLegacyAPIPrefix, &info)
		} else {
			err = s.InstallAPIGroup(&info)
		}
		if err != nil {
			return nil, err
		}
	}
	return stores[namespaces], nil
}

// newScheme registers the built-in kinds. The API server converts everything
// to a group's internal version, and the stored type stands in for that.
func newScheme() (*runtime.Scheme, error) {
	s := runtime.NewScheme()
	var errs []error
	for _, group := range builtinGroups {
		internal := schema.GroupVersion{Group: group.version.Group, Version: runtime.APIVersionInternal}
		for i, k := range group.kinds {
			_, storedList := k.stored()
			s.AddKnownTypes(group.version, itemOf(group.lists[i]), group.lists[i])
			s.AddKnownTypes(internal, itemOf(storedList), storedList)
			errs = append(errs, k.addToScheme(s))
		}
		metav1.AddToGroupVersion(s, group.version)
		errs = append(errs, s.SetVersionPriority(group.version))
	}
	return s, errors.Join(append(errs, addEventConversions(s))...)
}

// itemOf returns a new object of the type that list holds.
func itemOf(list runtime.Object) runtime.Object {
	items, _ := reflect.TypeOf(list).Elem().FieldByName("Items")
	return reflect.New(items.Type.Elem()).Interface().(runtime.Object)
}

// storageCodec stores protobuf, as a cluster does. Base64 would take a full
// Secret close to etcd's limit on a value.
func storageCodec(s *runtime.Scheme, version schema.GroupVersion) runtime.Codec {
	proto := protobuf.NewSerializer(s, s)
	return serializer.NewCodecFactory(s).CodecForVersions(proto, proto, version, runtime.InternalGroupVersioner)
}
