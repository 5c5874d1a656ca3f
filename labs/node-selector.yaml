order: 4
title:
  en: A nodeSelector that matches no node
  es: Un nodeSelector que no coincide con ningún nodo
  ru: nodeSelector, которому не подходит ни один узел
task:
  en: |
    The Deployment cache needs a fast disk, and its pods stay Pending although two nodes have one.
    Get them running, on those nodes only. Other teams rely on the nodes' labels, so leave the nodes as they are.
  es: |
    El Deployment cache necesita un disco rápido, y sus pods siguen en Pending aunque dos nodos lo tienen.
    Haz que arranquen, solo en esos nodos. Otros equipos dependen de las etiquetas de los nodos: no los modifiques.
  ru: |
    Deployment cache нужен быстрый диск. Такие диски есть на двух узлах, но поды остаются в Pending.
    Запустите их, причём только на этих узлах. На метки узлов полагаются другие команды, так что узлы не меняйте.
nodes: ["fast:2,label:disk=ssd", "slow:2,label:disk=hdd"]
steps:
  - goal:
      en: Both pods of cache run
      es: Los dos pods de cache están en marcha
      ru: Оба пода cache работают
    hint:
      en: Compare `kubectl get nodes -L disk` with the pod's nodeSelector, letter by letter. Label values are case-sensitive.
      es: Compara `kubectl get nodes -L disk` con el nodeSelector del pod, letra a letra. Los valores distinguen mayúsculas.
      ru: Сравните вывод `kubectl get nodes -L disk` с nodeSelector пода по буквам. В значениях меток важен регистр.
    checks:
      - { running: deployment/cache, replicas: 2 }
  - goal:
      en: They can use both nodes with a fast disk, and no other
      es: Pueden usar los dos nodos con disco rápido y ningún otro
      ru: Им доступны оба узла с быстрым диском и никакие другие
    hint:
      en: Mend the rule in the pod template instead of dropping it.
      es: Corrige la regla en la plantilla del pod en vez de quitarla.
      ru: Правило в шаблоне пода нужно исправить, а не удалить.
    checks:
      - { fits: deployment/cache, nodes: disk=ssd }
  - goal:
      en: The nodes are as they were
      es: Los nodos siguen como estaban
      ru: Узлы остались прежними
    checks:
      - { unchanged: nodes, fields: [metadata.labels, spec.taints, status.allocatable] }
solution: |
  kubectl patch deployment cache -p '{"spec":{"template":{"spec":{"nodeSelector":{"disk":"ssd"}}}}}'
alternatives:
  - |
    kubectl patch deployment cache -p '{"spec":{"template":{"spec":{"nodeSelector":null,"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"disk","operator":"NotIn","values":["hdd"]}]}]}}}}}}}'
shortcuts:
  - kubectl patch deployment cache -p '{"spec":{"template":{"spec":{"nodeSelector":null}}}}'
  - kubectl label nodes -l disk=ssd disk=SSD --overwrite
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: cache }
spec:
  replicas: 2
  selector: { matchLabels: { app: cache } }
  template:
    metadata: { labels: { app: cache } }
    spec:
      nodeSelector: { disk: SSD }
      containers: [{ name: app, image: "redis:7" }]
