order: 9
title:
  en: Requests, limits and a full node
  es: Requests, limits y un nodo lleno
  ru: Requests, limits и заполненный узел
task:
  en: |
    The pods of api wait for CPU, although the nodes are nearly idle. api really needs the CPU that it asks for.
    A pod of reports needs 400m most of the time, and must be able to burst to 1500m, but no further.
    Make room for api with the nodes that there are.
  es: |
    Los pods de api esperan CPU aunque los nodos están casi ociosos. api necesita de verdad la CPU que pide.
    Un pod de reports necesita 400m casi siempre y debe poder llegar a 1500m en los picos, pero no más.
    Haz sitio para api con los nodos que hay.
  ru: |
    Поды api ждут CPU, хотя узлы почти простаивают. api действительно нужно столько CPU, сколько он просит.
    Поду reports обычно хватает 400m, а на пиках он должен получать до 1500m, но не больше.
    Освободите место для api на имеющихся узлах.
nodes: ["worker:2,cpu=2"]
steps:
  - goal:
      en: Both pods of api run, with their requests
      es: Los dos pods de api están en marcha, con sus requests
      ru: Оба пода api работают с прежними requests
    hint:
      en: The scheduler adds up requests, not use. See `kubectl describe node`. What does a container request when it sets only a limit?
      es: El planificador suma requests, no uso. Mira `kubectl describe node`. ¿Qué pide un contenedor que solo fija un limit?
      ru: Планировщик складывает requests, а не потребление. См. `kubectl describe node`. Сколько запрашивает контейнер, у которого задан только limit?
    checks:
      - { running: deployment/api, replicas: 2 }
      - { unchanged: deployment/api, fields: [spec.template.spec.containers.0.resources] }
  - goal:
      en: Both pods of reports run, sure of 400m and limited to 1500m
      es: Los dos pods de reports están en marcha, con 400m garantizados y un límite de 1500m
      ru: Оба пода reports работают, им гарантировано 400m, а предел — 1500m
    hint:
      en: A request is what is kept for a container; a limit is where it is throttled. kubectl set resources sets either.
      es: El request es lo que se reserva para un contenedor; el limit, donde se le frena. kubectl set resources fija ambos.
      ru: Request — то, что резервируется за контейнером, limit — порог, где его притормаживают. Оба задаёт kubectl set resources.
    checks:
      - { running: deployment/reports, replicas: 2 }
      - { has: deployment/reports, field: spec.template.spec.containers.0.resources.requests.cpu, atLeast: 400m }
      - { unchanged: deployment/reports, fields: [spec.template.spec.containers.0.resources.limits.cpu] }
  - goal:
      en: The nodes are as they were
      es: Los nodos siguen como estaban
      ru: Узлы остались прежними
    checks:
      - { unchanged: nodes, fields: [metadata.labels, spec.taints, status.allocatable] }
solution: |
  kubectl set resources deployment reports --requests=cpu=400m
alternatives:
  - kubectl set resources deployment reports --requests=cpu=0.5
shortcuts:
  - kubectl set resources deployment api --requests=cpu=100m
  - kubectl set resources deployment reports --limits=cpu=400m
  - kubectl scale deployment reports --replicas=0
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: reports }
spec:
  replicas: 2
  selector: { matchLabels: { app: reports } }
  template:
    metadata: { labels: { app: reports } }
    spec:
      containers: [{ name: app, image: "reports:1", resources: { limits: { cpu: 1500m } } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: api }
spec:
  replicas: 2
  selector: { matchLabels: { app: api } }
  template:
    metadata: { labels: { app: api } }
    spec:
      containers: [{ name: app, image: "api:1", resources: { requests: { cpu: "1" } } }]
