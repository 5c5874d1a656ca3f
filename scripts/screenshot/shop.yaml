# The workloads of docs/dashboard.png. One replica of search fits nowhere, and the Service checkout has a slip.
apiVersion: apps/v1
kind: Deployment
metadata: { name: postgres, namespace: shop, labels: { team: data } }
spec:
  replicas: 1
  selector: { matchLabels: { app: postgres } }
  template:
    metadata: { labels: { app: postgres } }
    spec:
      nodeSelector: { disk: ssd }
      containers:
        - { name: postgres, image: "postgres:17", resources: { requests: { cpu: "2", memory: 9Gi } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: shop, labels: { team: storefront } }
spec:
  replicas: 9
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web, tier: front } }
    spec:
      containers:
        - { name: web, image: "nginx:1.27", resources: { requests: { cpu: 250m, memory: 512Mi } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: checkout, namespace: shop, labels: { team: payments } }
spec:
  replicas: 4
  selector: { matchLabels: { app: checkout } }
  template:
    metadata: { labels: { app: checkout } }
    spec:
      containers:
        - { name: checkout, image: "checkout:4", resources: { requests: { cpu: 500m, memory: 1Gi } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: search, namespace: shop, labels: { team: data } }
spec:
  replicas: 3
  selector: { matchLabels: { app: search } }
  template:
    metadata: { labels: { app: search } }
    spec:
      nodeSelector: { disk: ssd }
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: search } } }
      containers:
        - { name: search, image: "search:2", resources: { requests: { cpu: "1", memory: 8Gi } } }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: shop }
spec: { selector: { app: web }, ports: [{ port: 80 }] }
---
apiVersion: v1
kind: Service
metadata: { name: checkout, namespace: shop }
spec: { selector: { app: chekout }, ports: [{ port: 80 }] }
---
apiVersion: v1
kind: Service
metadata: { name: postgres, namespace: shop }
spec: { selector: { app: postgres }, ports: [{ port: 5432 }] }
