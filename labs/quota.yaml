order: 10
title:
  en: A LimitRange under a quota
  es: Un LimitRange bajo una cuota
  ru: LimitRange под квотой
task:
  en: |
    The Deployment worker wants four pods and has none, not even Pending ones. The namespace has a quota, which must stay.
    Fix this for the whole namespace: a pod that states no resources must get defaults, small enough for four to fit.
    Also see to it that no container can have a memory limit above 512Mi.
  es: |
    El Deployment worker quiere cuatro pods y no tiene ninguno, ni siquiera en Pending. El namespace tiene una cuota, que debe quedarse.
    Arréglalo para todo el namespace: un pod que no declare recursos debe recibir valores por defecto con los que quepan cuatro.
    Asegúrate también de que ningún contenedor pueda tener un límite de memoria superior a 512Mi.
  ru: |
    Deployment worker нужны четыре пода, а у него нет ни одного, даже в Pending. В namespace есть квота, и она должна остаться.
    Исправьте это для всего namespace: под без указанных ресурсов должен получать такие значения по умолчанию, чтобы поместились четыре.
    Заодно запретите контейнерам лимит памяти выше 512Mi.
steps:
  - goal:
      en: A pod that states no resources is admitted
      es: Se admite un pod que no declara recursos
      ru: Под без указанных ресурсов допускается в кластер
    hint:
      en: The refusal is in `kubectl describe replicaset`. A LimitRange fills in defaultRequest and default before the quota looks.
      es: El rechazo está en `kubectl describe replicaset`. Un LimitRange rellena defaultRequest y default antes de que mire la cuota.
      ru: Причина отказа видна в `kubectl describe replicaset`. LimitRange подставляет defaultRequest и default до проверки квоты.
    checks:
      - suppose: &idle { en: worker is scaled to zero, es: worker se escala a cero, ru: у worker ноль реплик }
        patch: &none { deployment/worker: { spec: { replicas: 0 } } }
        create:
          - {
              apiVersion: v1,
              kind: Pod,
              metadata: { name: plain },
              spec: { containers: [{ name: app, image: "plain:1" }] },
            }
        expect: [{ running: pod/plain }]
  - goal:
      en: All four pods of worker run
      es: Los cuatro pods de worker están en marcha
      ru: Все четыре пода worker работают
    hint:
      en: Divide what `kubectl describe quota` allows by four. Pods that exist keep the defaults that they got.
      es: Divide entre cuatro lo que permite `kubectl describe quota`. Los pods que ya existen conservan los valores que recibieron.
      ru: Разделите на четыре то, что разрешает `kubectl describe quota`. Уже созданные поды сохраняют полученные значения.
    checks:
      - { running: deployment/worker, replicas: 4 }
  - goal:
      en: A memory limit of 512Mi is admitted, and a higher one is not
      es: Se admite un límite de memoria de 512Mi, pero no uno mayor
      ru: Лимит памяти 512Mi допускается, а больший — нет
    hint:
      en: The same LimitRange can have a max for each container.
      es: El mismo LimitRange puede tener un max por contenedor.
      ru: В том же LimitRange можно задать max для каждого контейнера.
    checks:
      - suppose: *idle
        patch: *none
        create:
          - apiVersion: v1
            kind: Pod
            metadata: { name: large }
            spec: { containers: [{ name: app, image: "large:1", resources: { limits: { memory: 512Mi } } }] }
        expect: [{ running: pod/large }]
      - suppose: *idle
        patch: *none
        expect:
          - saying: maximum memory
            refuses:
              apiVersion: v1
              kind: Pod
              metadata: { name: greedy }
              spec: { containers: [{ name: app, image: "greedy:1", resources: { limits: { memory: 513Mi } } }] }
  - goal:
      en: The quota is as it was
      es: La cuota sigue como estaba
      ru: Квота осталась прежней
    checks:
      - { unchanged: resourcequota/budget, fields: [spec] }
solution: |
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: LimitRange
  metadata: {name: defaults}
  spec:
    limits:
      - type: Container
        defaultRequest: {cpu: 200m, memory: 128Mi}
        default: {memory: 256Mi}
        max: {memory: 512Mi}
  EOF
shortcuts:
  - kubectl delete quota budget
  - kubectl set resources deployment worker --requests=cpu=100m --limits=memory=128Mi
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: budget }
spec:
  hard: { requests.cpu: "1", limits.memory: 1Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker }
spec:
  replicas: 4
  selector: { matchLabels: { app: worker } }
  template:
    metadata: { labels: { app: worker } }
    spec:
      containers: [{ name: app, image: "worker:1" }]
