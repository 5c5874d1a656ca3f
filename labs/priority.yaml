order: 13
title:
  en: Priority and preemption
  es: Prioridad y desalojo
  ru: Приоритет и вытеснение
task:
  en: |
    The Deployment batch fills the cluster, and checkout, which earns the money, waits.
    Create a PriorityClass named business, and use it so that checkout takes room from batch whenever it needs to.
    batch should keep all the room that is left. Do not change batch, the nodes, or the size of checkout's pods.
  es: |
    El Deployment batch llena el clúster, y checkout, que es el que da dinero, espera.
    Crea una PriorityClass llamada business y úsala para que checkout le quite sitio a batch siempre que lo necesite.
    batch debe conservar todo el sitio que sobre. No cambies batch, los nodos ni el tamaño de los pods de checkout.
  ru: |
    Deployment batch занял весь кластер, а checkout, который приносит деньги, ждёт.
    Создайте PriorityClass с именем business и сделайте так, чтобы checkout при необходимости отбирал место у batch.
    Всё остальное место должно оставаться у batch. Не меняйте batch, узлы и размер подов checkout.
nodes: ["worker:2,cpu=2"]
steps:
  - goal:
      en: Both pods of checkout run, in the class business
      es: Los dos pods de checkout están en marcha, con la clase business
      ru: Оба пода checkout работают с классом business
    hint:
      en: A pod without a class has priority 0. See kubectl create priorityclass, and priorityClassName in the pod template.
      es: Un pod sin clase tiene prioridad 0. Mira kubectl create priorityclass y priorityClassName en la plantilla del pod.
      ru: У пода без класса приоритет 0. См. kubectl create priorityclass и поле priorityClassName в шаблоне пода.
    checks:
      - { running: deployment/checkout, replicas: 2 }
      - { has: deployment/checkout, field: spec.template.spec.priorityClassName, value: business }
      - { unchanged: deployment/checkout, fields: [spec.template.spec.containers.0.resources] }
  - goal:
      en: checkout takes more room when it grows
      es: checkout ocupa más sitio cuando crece
      ru: При росте checkout забирает больше места
    hint:
      en: The class needs a value above 0, and a preemptionPolicy other than Never. Pods keep the priority that they were created with.
      es: La clase necesita un valor mayor que 0 y una preemptionPolicy distinta de Never. Los pods conservan la prioridad con la que nacieron.
      ru: Классу нужно значение больше 0 и preemptionPolicy, отличная от Never. Поды сохраняют приоритет, с которым были созданы.
    checks:
      - suppose:
          {
            en: checkout grows to four replicas,
            es: checkout crece a cuatro réplicas,
            ru: checkout вырос до четырёх реплик,
          }
        patch: { deployment/checkout: { spec: { replicas: 4 } } }
        waitSeconds: 60
        expect: [{ running: deployment/checkout }]
  - goal:
      en: batch is as it was, and uses the rest
      es: batch sigue como estaba y usa el resto
      ru: batch не изменён и занимает остальное
    checks:
      - { unchanged: deployment/batch, fields: [spec] }
      - { has: deployment/batch, field: status.readyReplicas, atLeast: 2 }
  - goal:
      en: The nodes are as they were
      es: Los nodos siguen como estaban
      ru: Узлы остались прежними
    checks:
      - { unchanged: nodes, fields: [metadata.labels, spec.taints, status.allocatable] }
solution: |
  kubectl create priorityclass business --value=1000
  kubectl patch deployment checkout -p '{"spec":{"template":{"spec":{"priorityClassName":"business"}}}}'
shortcuts:
  - kubectl scale deployment batch --replicas=2
  - kubectl patch deployment checkout -p '{"spec":{"template":{"spec":{"priorityClassName":"system-cluster-critical"}}}}'
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: batch }
spec:
  replicas: 4
  selector: { matchLabels: { app: batch } }
  template:
    metadata: { labels: { app: batch } }
    spec:
      containers: [{ name: app, image: "batch:1", resources: { requests: { cpu: "1" } } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: checkout }
spec:
  replicas: 2
  selector: { matchLabels: { app: checkout } }
  template:
    metadata: { labels: { app: checkout } }
    spec:
      containers: [{ name: app, image: "checkout:1", resources: { requests: { cpu: "1" } } }]
