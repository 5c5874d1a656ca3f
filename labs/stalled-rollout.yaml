order: 11
title:
  en: Anti-affinity, and the rollout that it stalls
  es: La antiafinidad y el despliegue que atasca
  ru: Anti-affinity и застрявшее обновление
task:
  en: |
    The Deployment proxy keeps one pod on each of three nodes. Its update to proxy:2 has made no progress at all.
    Let this update finish, and the next ones too. Two pods must never share a node, at least two must serve
    throughout an update, and there is no money for a fourth node.
  es: |
    El Deployment proxy mantiene un pod en cada uno de los tres nodos. Su actualización a proxy:2 no ha avanzado nada.
    Haz que termine esta actualización, y también las siguientes. Dos pods nunca deben compartir nodo, al menos dos deben
    dar servicio durante toda la actualización, y no hay dinero para un cuarto nodo.
  ru: |
    Deployment proxy держит по одному поду на каждом из трёх узлов. Его обновление до proxy:2 не сдвинулось с места.
    Добейтесь, чтобы завершилось и это обновление, и следующие. Два пода не должны оказываться на одном узле,
    во время обновления должны работать хотя бы два, а на четвёртый узел денег нет.
steps:
  - goal:
      en: Three pods run proxy:2
      es: Tres pods ejecutan proxy:2
      ru: Три пода работают на proxy:2
    hint:
      en: Of three replicas, 25% rounds up to one extra pod and down to none unavailable. The extra pod has no node to go to.
      es: De tres réplicas, el 25 % se redondea a un pod extra y a ninguno no disponible. El pod extra no tiene adónde ir.
      ru: От трёх реплик 25% — это один лишний под (округление вверх) и ноль недоступных (вниз). Лишнему поду некуда встать.
    checks:
      - { running: deployment/proxy, replicas: 3 }
      - { has: deployment/proxy, field: spec.template.spec.containers.0.image, value: "proxy:2" }
  - goal:
      en: The next update finishes by itself, with two pods serving throughout
      es: La próxima actualización termina sola, siempre con dos pods en servicio
      ru: Следующее обновление завершается само, и два пода всё время работают
    hint:
      en: Let one old pod go before its successor comes. See spec.strategy.rollingUpdate.
      es: Deja que un pod antiguo se vaya antes de que llegue su sucesor. Mira spec.strategy.rollingUpdate.
      ru: Пусть один старый под уходит раньше, чем появится его замена. См. spec.strategy.rollingUpdate.
    checks:
      - suppose: { en: another update begins, es: empieza otra actualización, ru: началось ещё одно обновление }
        patch: { deployment/proxy: { spec: { template: { metadata: { annotations: { version: next } } } } } }
        waitSeconds: 3600
        expect: [{ running: deployment/proxy }]
      - suppose: &broken
          en: the new pods of an update never become ready
          es: los pods nuevos de una actualización nunca están listos
          ru: новые поды обновления так и не стали готовы
        patch:
          &unready {
            deployment/proxy:
              { spec: { template: { metadata: { annotations: { simulate.berth/ready-after: never } } } } },
          }
        expect: [{ has: deployment/proxy, field: status.readyReplicas, atLeast: 2 }]
  - goal:
      en: Two pods never share a node
      es: Dos pods nunca comparten nodo
      ru: Два пода никогда не оказываются на одном узле
    hint:
      en: The anti-affinity is right, and has to stay required.
      es: La antiafinidad es correcta y debe seguir siendo obligatoria.
      ru: Anti-affinity задана верно и должна остаться обязательной.
    checks:
      - suppose:
          { en: proxy grows to four replicas, es: proxy crece a cuatro réplicas, ru: proxy вырос до четырёх реплик }
        patch: { deployment/proxy: { spec: { replicas: 4 } } }
        expect: [&apart { spread: deployment/proxy, by: kubernetes.io/hostname, most: 1 }]
      - { suppose: *broken, patch: *unready, expect: [*apart] }
  - goal:
      en: The nodes are as they were
      es: Los nodos siguen como estaban
      ru: Узлы остались прежними
    checks:
      - { unchanged: nodes, fields: [metadata.labels, spec.taints, status.allocatable] }
solution: |
  kubectl patch deployment proxy -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":0,"maxUnavailable":1}}}}'
alternatives:
  - kubectl patch deployment proxy -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":"34%"}}}}'
shortcuts:
  - kubectl patch deployment proxy -p '{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}'
  - kubectl patch deployment proxy -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}},"template":{"spec":{"affinity":null}}}}'
  - |
    kubectl scale deployment proxy --replicas=0
    kubectl scale deployment proxy --replicas=3
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: proxy }
spec:
  replicas: 3
  selector: { matchLabels: { app: proxy } }
  template:
    metadata: { labels: { app: proxy } }
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: proxy } } }
      containers: [{ name: app, image: "proxy:1" }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: proxy }
spec:
  replicas: 3
  selector: { matchLabels: { app: proxy } }
  template:
    metadata: { labels: { app: proxy } }
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: proxy } } }
      containers: [{ name: app, image: "proxy:2" }]
