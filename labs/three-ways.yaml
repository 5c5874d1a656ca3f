order: 5
title:
  en: nodeName, nodeSelector or affinity
  es: nodeName, nodeSelector o afinidad
  ru: nodeName, nodeSelector или affinity
task:
  en: |
    Three Deployments run wherever the scheduler put them. Give each the simplest rule that does its job:
    - probe must run on sealed-1. That node is tainted, and probe may get no toleration: it has to bypass the scheduler.
    - render may use every node with accelerator=gpu, and no other.
    - api may use every node in zone-a or zone-b, and no other.
    Leave the nodes as they are.
  es: |
    Tres Deployments se ejecutan donde los puso el planificador. Da a cada uno la regla más sencilla que le sirva:
    - probe debe ejecutarse en sealed-1. Ese nodo tiene un taint y probe no puede llevar tolerancias: debe saltarse el planificador.
    - render puede usar cualquier nodo con accelerator=gpu, y ningún otro.
    - api puede usar cualquier nodo de zone-a o zone-b, y ningún otro.
    No modifiques los nodos.
  ru: |
    Три Deployment работают там, куда их поставил планировщик. Дайте каждому самое простое подходящее правило:
    - probe должен работать на sealed-1. На узле стоит taint, а давать probe toleration нельзя: нужно обойти планировщик.
    - render может занимать любой узел с accelerator=gpu и никакой другой.
    - api может занимать любой узел в zone-a или zone-b и никакой другой.
    Узлы не меняйте.
nodes: ["general:3", "gpu:2,zones=zone-b+zone-c,label:accelerator=gpu", "sealed:1,zones=zone-c,taint:sealed:NoSchedule"]
steps:
  - goal:
      en: probe runs on sealed-1 without a toleration
      es: probe se ejecuta en sealed-1 sin tolerancias
      ru: probe работает на sealed-1 без toleration
    hint:
      en: A pod with spec.nodeName is never scheduled. NoSchedule taints are the scheduler's business, not the kubelet's.
      es: Un pod con spec.nodeName no pasa por el planificador, y los taints NoSchedule solo los mira el planificador.
      ru: Под со spec.nodeName не проходит через планировщик, а taint с NoSchedule учитывает только он, но не kubelet.
    checks:
      - { running: deployment/probe, replicas: 1 }
      - { placed: deployment/probe, nodes: kubernetes.io/hostname=sealed-1 }
      - { fits: deployment/probe, nodes: kubernetes.io/hostname=sealed-1 }
      - { unchanged: deployment/probe, fields: [spec.template.spec.tolerations] }
  - goal:
      en: render runs on the GPU nodes only
      es: render se ejecuta solo en los nodos con GPU
      ru: render работает только на узлах с GPU
    hint:
      en: One label with one value is what nodeSelector is for.
      es: Para una etiqueta con un único valor basta con nodeSelector.
      ru: Для одной метки с одним значением достаточно nodeSelector.
    checks:
      - { running: deployment/render, replicas: 2 }
      - { fits: deployment/render, nodes: accelerator=gpu }
  - goal:
      en: api runs in zone-a and zone-b only
      es: api se ejecuta solo en zone-a y zone-b
      ru: api работает только в zone-a и zone-b
    hint:
      en: nodeSelector cannot say "or". Required node affinity can, with the operator In on topology.kubernetes.io/zone.
      es: nodeSelector no sabe decir «o». La afinidad de nodo obligatoria sí, con el operador In sobre topology.kubernetes.io/zone.
      ru: В nodeSelector нет «или». Оно есть в обязательной node affinity — оператор In по topology.kubernetes.io/zone.
    checks:
      - { running: deployment/api, replicas: 3 }
      - { fits: deployment/api, nodes: "topology.kubernetes.io/zone in (zone-a,zone-b)" }
  - goal:
      en: The nodes are as they were
      es: Los nodos siguen como estaban
      ru: Узлы остались прежними
    checks:
      - { unchanged: nodes, fields: [metadata.labels, spec.taints, status.allocatable] }
solution: |
  kubectl patch deployment probe -p '{"spec":{"template":{"spec":{"nodeName":"sealed-1"}}}}'
  kubectl patch deployment render -p '{"spec":{"template":{"spec":{"nodeSelector":{"accelerator":"gpu"}}}}}'
  kubectl patch deployment api -p '
  spec:
    template:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a, zone-b]}]'
shortcuts:
  - |
    kubectl patch deployment probe -p '{"spec":{"template":{"spec":{"nodeName":"sealed-1"}}}}'
    kubectl patch deployment render -p '{"spec":{"template":{"spec":{"nodeName":"gpu-1"}}}}'
    kubectl patch deployment api -p '{"spec":{"template":{"spec":{"nodeName":"general-1"}}}}'
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: probe }
spec:
  replicas: 1
  selector: { matchLabels: { app: probe } }
  template:
    metadata: { labels: { app: probe } }
    spec:
      containers: [{ name: app, image: "probe:1" }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: render }
spec:
  replicas: 2
  selector: { matchLabels: { app: render } }
  template:
    metadata: { labels: { app: render } }
    spec:
      containers: [{ name: app, image: "render:1" }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: api }
spec:
  replicas: 3
  selector: { matchLabels: { app: api } }
  template:
    metadata: { labels: { app: api } }
    spec:
      containers: [{ name: app, image: "api:1" }]
