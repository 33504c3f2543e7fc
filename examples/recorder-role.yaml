# All that `gpuaas record` needs: it lists and watches, and changes nothing.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gpuaas-recorder
  namespace: gpuaas
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuaas-recorder
rules:
  - apiGroups: [""]
    resources: [nodes, namespaces, pods]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices, resourceclaims]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpuaas-recorder
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gpuaas-recorder
subjects:
  - kind: ServiceAccount
    name: gpuaas-recorder
    namespace: gpuaas
