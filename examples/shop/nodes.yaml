apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: { kubernetes.io/hostname: n1, disk: ssd }
status:
  capacity: { cpu: "4", memory: 16Gi, pods: "110" }
---
apiVersion: v1
kind: Node
metadata:
  name: n2
  labels: { kubernetes.io/hostname: n2, disk: ssd }
status:
  capacity: { cpu: "4", memory: 16Gi, pods: "110" }
---
apiVersion: v1
kind: Node
metadata:
  name: n3
  labels: { kubernetes.io/hostname: n3, disk: SSD }
status:
  capacity: { cpu: "4", memory: 16Gi, pods: "110" }
