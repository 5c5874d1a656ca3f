order: 6
title:
  en: Required and preferred node affinity
  es: Afinidad de nodo obligatoria y preferida
  ru: Обязательная и предпочтительная node affinity
task:
  en: |
    The Deployment search crashes on nodes whose label generation is 3 or less. It is also a little faster in zone-a.
    Someone made both of these requirements, and now half of its pods wait.
    Get all four running: never on an old node, and in zone-a while there is room. Leave the nodes and the requests alone.
  es: |
    El Deployment search falla en los nodos cuya etiqueta generation es 3 o menos. Además va algo más rápido en zone-a.
    Alguien hizo obligatorias las dos cosas y ahora la mitad de sus pods espera.
    Haz que arranquen los cuatro: nunca en un nodo antiguo, y en zone-a mientras haya sitio. No toques los nodos ni los requests.
  ru: |
    Deployment search падает на узлах, у которых метка generation не больше 3. Кроме того, в zone-a он чуть быстрее.
    Кто-то сделал обязательными оба условия, и теперь половина подов ждёт.
    Запустите все четыре: ни одного на старых узлах, и в zone-a, пока там есть место. Узлы и requests не меняйте.
nodes: ["old:2,cpu=2,label:generation=3", "new:3,cpu=2,label:generation=5"]
steps:
  - goal:
      en: All four pods of search run, at their size
      es: Los cuatro pods de search están en marcha, con su tamaño
      ru: Все четыре пода search работают с прежними requests
    hint:
      en: Only one node meets both requirements, and it holds two pods. Which of the two is merely a wish?
      es: Solo un nodo cumple los dos requisitos, y caben dos pods. ¿Cuál de los dos es solo un deseo?
      ru: Обоим условиям отвечает один узел, и на нём помещаются два пода. Какое из условий — лишь пожелание?
    checks:
      - { running: deployment/search, replicas: 4 }
      - { unchanged: deployment/search, fields: [spec.template.spec.containers.0.resources] }
  - goal:
      en: They can use every new node, and no old one
      es: Pueden usar todos los nodos nuevos y ninguno antiguo
      ru: Им доступны все новые узлы и ни один старый
    hint:
      en: Keep the term on generation under requiredDuringSchedulingIgnoredDuringExecution.
      es: Mantén la condición sobre generation en requiredDuringSchedulingIgnoredDuringExecution.
      ru: Условие по generation оставьте в requiredDuringSchedulingIgnoredDuringExecution.
    checks:
      - suppose: &empty { en: all nodes have room, es: hay sitio en todos los nodos, ru: место есть на всех узлах }
        patch: &none { deployment/search: { spec: { replicas: 0 } } }
        expect: [{ fits: deployment/search, nodes: generation>3 }]
  - goal:
      en: They prefer zone-a
      es: Prefieren zone-a
      ru: Они предпочитают zone-a
    hint:
      en: A term under preferredDuringSchedulingIgnoredDuringExecution has a weight, from 1 to 100, and a preference.
      es: Cada término de preferredDuringSchedulingIgnoredDuringExecution lleva weight, de 1 a 100, y preference.
      ru: У каждого пункта preferredDuringSchedulingIgnoredDuringExecution есть weight от 1 до 100 и preference.
    checks:
      - suppose: *empty
        patch: *none
        expect: [{ prefers: deployment/search, nodes: "generation>3,topology.kubernetes.io/zone=zone-a" }]
  - goal:
      en: The nodes are as they were
      es: Los nodos siguen como estaban
      ru: Узлы остались прежними
    checks:
      - { unchanged: nodes, fields: [metadata.labels, spec.taints, status.allocatable] }
solution: |
  kubectl patch deployment search -p '
  spec:
    template:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: generation, operator: Gt, values: ["3"]}]
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                preference:
                  matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]'
shortcuts:
  - kubectl patch deployment search -p '{"spec":{"template":{"spec":{"affinity":null}}}}'
  - kubectl set resources deployment search --requests=cpu=100m
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: search }
spec:
  replicas: 4
  selector: { matchLabels: { app: search } }
  template:
    metadata: { labels: { app: search } }
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - { key: generation, operator: Gt, values: ["3"] }
                  - { key: topology.kubernetes.io/zone, operator: In, values: [zone-a] }
      containers: [{ name: app, image: "search:1", resources: { requests: { cpu: "1" } } }]
