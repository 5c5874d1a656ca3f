order: 8
title:
  en: Nodes for one workload alone
  es: Nodos para una sola carga de trabajo
  ru: Узлы для одной нагрузки
task:
  en: |
    The two nodes with accelerator=gpu were bought for the Deployment training, but anything lands on them.
    Dedicate them: training runs there and nowhere else, and no other pod does, today or later.
  es: |
    Los dos nodos con accelerator=gpu se compraron para el Deployment training, pero en ellos acaba cualquier cosa.
    Resérvalos: training se ejecuta allí y en ningún otro sitio, y ningún otro pod los usa, ni hoy ni más adelante.
  ru: |
    Два узла с accelerator=gpu куплены для Deployment training, но на них попадает что угодно.
    Выделите их: training работает только там, а другие поды туда не попадают ни сейчас, ни потом.
nodes: ["general:2", "gpu:2,label:accelerator=gpu"]
steps:
  - goal:
      en: No newcomer can land on a GPU node
      es: Ningún pod ajeno puede llegar a un nodo con GPU
      ru: Посторонний под не может попасть на узел с GPU
    hint:
      en: You cannot put a rule on pods that others will write. The rule has to be on the nodes.
      es: No puedes poner reglas en los pods que escribirán otros. La regla tiene que estar en los nodos.
      ru: В поды, которые напишут другие, правило не вставить. Оно должно быть на узлах.
    checks:
      - suppose:
          { en: another team deploys something, es: otro equipo despliega algo, ru: другая команда что-то развернула }
        create:
          - apiVersion: apps/v1
            kind: Deployment
            metadata: { name: newcomer }
            spec:
              selector: { matchLabels: { app: newcomer } }
              template:
                { metadata: { labels: { app: newcomer } }, spec: { containers: [{ name: app, image: "newcomer:1" }] } }
        expect: [{ fits: deployment/newcomer, nodes: accelerator!=gpu }]
  - goal:
      en: web has left the GPU nodes
      es: web ha salido de los nodos con GPU
      ru: web ушёл с узлов с GPU
    hint:
      en: NoSchedule leaves running pods where they are. Restart web, or use the effect that evicts.
      es: NoSchedule deja donde están los pods en marcha. Reinicia web o usa el efecto que expulsa.
      ru: NoSchedule не трогает работающие поды. Перезапустите web или возьмите эффект, который выселяет.
    checks:
      - { running: deployment/web, replicas: 4 }
      - { placed: deployment/web, nodes: accelerator!=gpu }
      - { fits: deployment/web, nodes: accelerator!=gpu }
  - goal:
      en: training runs on the GPU nodes, and can go nowhere else
      es: training se ejecuta en los nodos con GPU y no puede ir a otros
      ru: training работает на узлах с GPU и не может попасть на другие
    hint:
      en: A toleration allows a node and does not ask for it. Add node affinity or a nodeSelector too.
      es: Una tolerancia permite un nodo, pero no lo pide. Añade también afinidad de nodo o un nodeSelector.
      ru: Toleration разрешает узел, но не требует его. Добавьте ещё node affinity или nodeSelector.
    checks:
      - { running: deployment/training, replicas: 2 }
      - { fits: deployment/training, nodes: accelerator=gpu }
      - { placed: deployment/training, nodes: accelerator=gpu }
  - goal:
      en: The nodes have the labels that they had
      es: Los nodos conservan sus etiquetas
      ru: Метки на узлах прежние
    checks:
      - { unchanged: nodes, fields: [metadata.labels.accelerator] }
solution: |
  kubectl taint nodes -l accelerator=gpu dedicated=training:NoSchedule
  kubectl patch deployment training -p '
  spec:
    template:
      spec:
        tolerations: [{key: dedicated, value: training, effect: NoSchedule}]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: accelerator, operator: In, values: [gpu]}]'
  kubectl rollout restart deployment web
alternatives:
  - |
    kubectl patch deployment training -p '{"spec":{"template":{"spec":{"tolerations":[{"key":"gpu","operator":"Exists"}],"nodeSelector":{"accelerator":"gpu"}}}}}'
    kubectl taint nodes gpu-1 gpu-2 gpu:NoExecute
shortcuts:
  - |
    kubectl taint nodes gpu-1 gpu-2 gpu:NoExecute
    kubectl patch deployment training -p '{"spec":{"template":{"spec":{"tolerations":[{"key":"gpu","operator":"Exists"}]}}}}'
  - |
    kubectl patch deployment training -p '{"spec":{"template":{"spec":{"nodeSelector":{"accelerator":"gpu"}}}}}'
    kubectl patch deployment web -p '{"spec":{"template":{"spec":{"nodeName":"general-1"}}}}'
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 4
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: app, image: "web:1" }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: training }
spec:
  replicas: 2
  selector: { matchLabels: { app: training } }
  template:
    metadata: { labels: { app: training } }
    spec:
      containers: [{ name: app, image: "training:1" }]
