# All that `berth schedule` may do. For --shadow, the role berth-scheduler-read is enough.
apiVersion: v1
kind: ServiceAccount
metadata: { name: berth-scheduler, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: berth-scheduler-read }
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, services]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: berth-scheduler-write }
rules:
  - apiGroups: [""]
    resources: [pods/binding, events]
    verbs: [create]
  # Reads a pod back when a binding got no answer, and deletes the victims of preemption.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, delete]
  # Says why a pod waits, and steers volumes that wait for their first consumer.
  - apiGroups: [""]
    resources: [pods/status, persistentvolumeclaims, persistentvolumes]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: berth-scheduler-lease, namespace: kube-system }
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [berth]
    verbs: [get, update]
---
# RBAC cannot limit `create` to one name, so the Lease is made here instead.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: { name: berth, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: berth-scheduler-read }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-scheduler-read }
subjects: [{ kind: ServiceAccount, name: berth-scheduler, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: berth-scheduler-write }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-scheduler-write }
subjects: [{ kind: ServiceAccount, name: berth-scheduler, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: berth-scheduler-lease, namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-scheduler-lease }
subjects: [{ kind: ServiceAccount, name: berth-scheduler, namespace: kube-system }]
