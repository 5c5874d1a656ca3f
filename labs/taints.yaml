order: 7
title:
  en: The three effects of a taint
  es: Los tres efectos de un taint
  ru: Три эффекта taint
task:
  en: |
    Give three nodes a taint with the key state, each with the effect that its case calls for:
    - retiring-1 takes no new pods, but those that run there stay. The pod ledger must not be disturbed.
    - faulty-1 must be emptied at once. Only the pod doctor stays, to look into the fault.
    - costly-1 takes pods only when no other node can.
  es: |
    Pon a tres nodos un taint con la clave state, cada uno con el efecto que pide su caso:
    - retiring-1 no acepta pods nuevos, pero los que ya tiene se quedan. No hay que molestar al pod ledger.
    - faulty-1 debe vaciarse de inmediato. Solo se queda el pod doctor, para investigar la avería.
    - costly-1 acepta pods solo cuando ningún otro nodo puede.
  ru: |
    Поставьте на три узла taint с ключом state, каждому — с подходящим эффектом:
    - retiring-1 не принимает новые поды, но работающие остаются. Под ledger трогать нельзя.
    - faulty-1 нужно освободить немедленно. Остаётся только под doctor, чтобы разобраться в поломке.
    - costly-1 принимает поды, только когда другие узлы не могут.
nodes: ["general:2,label:pool=general", "retiring:1", "faulty:1", "costly:1"]
steps:
  - goal:
      en: retiring-1 takes no new pods, and keeps ledger
      es: retiring-1 no acepta pods nuevos y conserva ledger
      ru: retiring-1 не принимает новые поды и сохраняет ledger
    hint:
      en: "The form is: kubectl taint node NAME KEY=VALUE:EFFECT. NoSchedule acts only when a pod is placed."
      es: "La forma es: kubectl taint node NOMBRE CLAVE=VALOR:EFECTO. NoSchedule solo actúa al colocar un pod."
      ru: "Формат: kubectl taint node ИМЯ КЛЮЧ=ЗНАЧЕНИЕ:ЭФФЕКТ. NoSchedule действует только при размещении пода."
    checks:
      - { has: node/retiring-1, field: spec.taints, value: [{ key: state, effect: NoSchedule }] }
      - { unchanged: pod/ledger, fields: [metadata.uid] }
  - goal:
      en: faulty-1 evicts every pod but doctor
      es: faulty-1 expulsa todos los pods salvo doctor
      ru: faulty-1 выселяет все поды, кроме doctor
    hint:
      en: NoExecute evicts at once, so doctor needs its toleration first; a running pod can be given one. If it is gone, reset the lab.
      es: NoExecute expulsa al instante, así que doctor necesita antes su tolerancia; se puede añadir a un pod en marcha. Si ya no está, usa reset.
      ru: NoExecute выселяет сразу, поэтому сначала дайте doctor toleration; работающему поду её добавить можно. Если пода уже нет, сделайте reset.
    checks:
      - { has: node/faulty-1, field: spec.taints, value: [{ key: state, effect: NoExecute }] }
      - { placed: deployment/web, nodes: kubernetes.io/hostname!=faulty-1 }
      - &doctor { placed: pod/doctor, nodes: kubernetes.io/hostname=faulty-1 }
      - { running: pod/doctor }
      - suppose: { en: a day passes, es: pasa un día, ru: прошли сутки }
        waitSeconds: 86400
        expect: [*doctor]
  - goal:
      en: costly-1 is the last resort
      es: costly-1 es el último recurso
      ru: costly-1 используется в последнюю очередь
    hint:
      en: PreferNoSchedule lowers a node's score, and does not rule it out.
      es: PreferNoSchedule baja la puntuación de un nodo sin descartarlo.
      ru: PreferNoSchedule снижает оценку узла, но не исключает его.
    checks:
      - { has: node/costly-1, field: spec.taints, value: [{ key: state, effect: PreferNoSchedule }] }
      - { running: deployment/web, replicas: 5 }
      - { fits: deployment/web, nodes: "kubernetes.io/hostname notin (retiring-1,faulty-1)" }
      - { prefers: deployment/web, nodes: pool=general }
solution: |
  kubectl taint node retiring-1 state=retiring:NoSchedule
  kubectl patch pod doctor --type=json \
    -p '[{"op":"add","path":"/spec/tolerations/-","value":{"key":"state","operator":"Exists","effect":"NoExecute"}}]'
  kubectl taint node faulty-1 state=faulty:NoExecute
  kubectl taint node costly-1 state=costly:PreferNoSchedule
shortcuts:
  - |
    kubectl taint node retiring-1 state=retiring:NoSchedule
    kubectl patch pod doctor --type=json -p '[{"op":"add","path":"/spec/tolerations/-","value":{"key":"state","operator":"Exists","effect":"NoExecute","tolerationSeconds":600}}]'
    kubectl taint node faulty-1 state=faulty:NoExecute
    kubectl taint node costly-1 state=costly:PreferNoSchedule
  - kubectl cordon retiring-1 faulty-1 costly-1
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 5
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: app, image: "web:1" }]
---
apiVersion: v1
kind: Pod
metadata: { name: ledger }
spec:
  nodeName: retiring-1
  containers: [{ name: app, image: "ledger:1" }]
---
apiVersion: v1
kind: Pod
metadata: { name: doctor }
spec:
  nodeName: faulty-1
  containers: [{ name: app, image: "doctor:1" }]
