order: 2
title:
  en: The four places of labels
  es: Los cuatro lugares de las etiquetas
  ru: Четыре места для меток
task:
  en: |
    The Service shop has no endpoints, although the Deployment shop runs and is labelled app=shop.
    Labels stand in four places: on the Deployment, in its selector, in its pod template, and in the Service's selector.
    1. Make the Service reach the pods of shop, and not those of admin.
    2. Make `kubectl get deployments -l team=retail` find shop.
    3. Give the pods of shop the label track=stable, now and whenever they are replaced.
  es: |
    El Service shop no tiene endpoints, aunque el Deployment shop funciona y lleva la etiqueta app=shop.
    Las etiquetas aparecen en cuatro lugares: el Deployment, su selector, su plantilla de pod y el selector del Service.
    1. Haz que el Service llegue a los pods de shop y no a los de admin.
    2. Haz que `kubectl get deployments -l team=retail` encuentre shop.
    3. Pon a los pods de shop la etiqueta track=stable, ahora y cada vez que se reemplacen.
  ru: |
    У Service shop нет эндпоинтов, хотя Deployment shop работает и помечен app=shop.
    Метки стоят в четырёх местах: на Deployment, в его селекторе, в шаблоне пода и в селекторе Service.
    1. Сделайте так, чтобы Service вёл на поды shop и не вёл на поды admin.
    2. Сделайте так, чтобы `kubectl get deployments -l team=retail` находила shop.
    3. Дайте подам shop метку track=stable: и нынешним, и тем, что придут им на смену.
steps:
  - goal:
      en: The Service shop leads to the pods of shop alone
      es: El Service shop lleva solo a los pods de shop
      ru: Service shop ведёт только на поды shop
    hint:
      en: A Service never sees a Deployment's own labels. Compare its selector with `kubectl get pods --show-labels`.
      es: Un Service nunca ve las etiquetas del Deployment. Compara su selector con `kubectl get pods --show-labels`.
      ru: Service не видит меток самого Deployment. Сравните его селектор с выводом `kubectl get pods --show-labels`.
    checks:
      - { running: deployment/shop, replicas: 2 }
      - { running: deployment/admin, replicas: 1 }
      - &serves { serves: service/shop, port: 80, targetPort: 8080, pods: deployment/shop }
      - suppose: { en: the pods of shop are replaced, es: se reemplazan los pods de shop, ru: поды shop заменены }
        patch: { deployment/shop: { spec: { template: { metadata: { annotations: { restarted: again } } } } } }
        expect: [*serves]
  - goal:
      en: The Deployment shop has the label team=retail
      es: El Deployment shop lleva la etiqueta team=retail
      ru: У Deployment shop есть метка team=retail
    hint:
      en: kubectl label changes metadata.labels of the object that you name, and nothing below it.
      es: kubectl label cambia metadata.labels del objeto que indicas, y nada de lo que depende de él.
      ru: kubectl label меняет metadata.labels указанного объекта и не трогает то, что он создаёт.
    checks:
      - { has: deployment/shop, field: metadata.labels.team, value: retail }
  - goal:
      en: Every pod of shop gets the label track=stable
      es: Cada pod de shop recibe la etiqueta track=stable
      ru: Каждый под shop получает метку track=stable
    hint:
      en: Pods get their labels from spec.template.metadata.labels. The template may have more labels than the selector.
      es: Los pods toman sus etiquetas de spec.template.metadata.labels. La plantilla puede tener más que el selector.
      ru: Поды получают метки из spec.template.metadata.labels. В шаблоне их может быть больше, чем в селекторе.
    checks:
      - { has: deployment/shop, field: spec.template.metadata.labels.track, value: stable }
solution: |
  kubectl set selector service shop app=storefront
  kubectl label deployment shop team=retail
  kubectl patch deployment shop -p '{"spec":{"template":{"metadata":{"labels":{"track":"stable"}}}}}'
alternatives:
  - |
    kubectl label deployment shop team=retail
    kubectl patch deployment shop -p '{"spec":{"template":{"metadata":{"labels":{"track":"stable"}}}}}'
    kubectl set selector service shop tier=web,track=stable
shortcuts:
  - |
    kubectl set selector service shop tier=web
    kubectl label deployment shop team=retail
    kubectl patch deployment shop -p '{"spec":{"template":{"metadata":{"labels":{"track":"stable"}}}}}'
  - |
    kubectl label deployment shop team=retail
    kubectl patch deployment shop -p '{"spec":{"template":{"metadata":{"labels":{"track":"stable"}}}}}'
    kubectl label pods -l app=storefront picked=by-hand
    kubectl set selector service shop picked=by-hand
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: shop, labels: { app: shop } }
spec:
  replicas: 2
  selector: { matchLabels: { app: storefront } }
  template:
    metadata: { labels: { app: storefront, tier: web } }
    spec:
      containers: [{ name: app, image: "shop:1", ports: [{ containerPort: 8080 }] }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: admin, labels: { app: admin } }
spec:
  selector: { matchLabels: { app: admin } }
  template:
    metadata: { labels: { app: admin, tier: web } }
    spec:
      containers: [{ name: app, image: "admin:1", ports: [{ containerPort: 8080 }] }]
---
apiVersion: v1
kind: Service
metadata: { name: shop }
spec:
  selector: { app: shop }
  ports: [{ port: 80, targetPort: 8080 }]
