order: 15
title:
  en: Autoscaling on requests
  es: Autoescalado según los requests
  ru: Автомасштабирование по requests
task:
  en: |
    The pods of api share a load of 900m of CPU, as `kubectl top pods` shows. Its autoscaler reads <unknown> and does nothing.
    A pod of api is built for 500m. Make the autoscaler keep the pods at 60% of that, with 2 to 10 replicas.
    To play with the load, change the annotation simulate.berth/total-cpu on the Deployment.
  es: |
    Los pods de api se reparten una carga de 900m de CPU, como muestra `kubectl top pods`. Su autoescalador marca <unknown> y no hace nada.
    Un pod de api está pensado para 500m. Haz que el autoescalador mantenga los pods al 60 % de eso, con entre 2 y 10 réplicas.
    Para jugar con la carga, cambia la anotación simulate.berth/total-cpu del Deployment.
  ru: |
    Поды api делят нагрузку в 900m CPU, это видно в `kubectl top pods`. Автоскейлер показывает <unknown> и бездействует.
    Под api рассчитан на 500m. Пусть автоскейлер держит поды на 60% от этого, используя от 2 до 10 реплик.
    Чтобы поиграть с нагрузкой, меняйте аннотацию simulate.berth/total-cpu у Deployment.
steps:
  - goal:
      en: The autoscaler can read the load as a share of 500m
      es: El autoescalador puede leer la carga como parte de 500m
      ru: Автоскейлер видит нагрузку как долю от 500m
    hint:
      en: "`kubectl describe hpa api` says what is missing. Utilization is a percentage of what?"
      es: "`kubectl describe hpa api` dice qué falta. ¿La utilización es un porcentaje de qué?"
      ru: "`kubectl describe hpa api` подскажет, чего не хватает. Utilization — это процент от чего?"
    checks:
      - { has: deployment/api, field: spec.template.spec.containers.0.resources.requests.cpu, value: 500m }
      - suppose: { en: the load stays at 900m, es: la carga sigue en 900m, ru: нагрузка остаётся 900m }
        patch: { deployment/api: { metadata: { annotations: { simulate.berth/total-cpu: 900m } } } }
        waitSeconds: 1800
        expect: [{ running: deployment/api, replicas: 3 }]
  - goal:
      en: api grows with the load, up to 10 replicas
      es: api crece con la carga, hasta 10 réplicas
      ru: api растёт вместе с нагрузкой, до 10 реплик
    hint:
      en: The autoscaler wants the load divided by 60% of the request, and stops at maxReplicas.
      es: El autoescalador quiere la carga dividida por el 60 % del request, y se detiene en maxReplicas.
      ru: Автоскейлер делит нагрузку на 60% от request и останавливается на maxReplicas.
    checks:
      - suppose: { en: the load rises to 2400m, es: la carga sube a 2400m, ru: нагрузка выросла до 2400m }
        patch: { deployment/api: { metadata: { annotations: { simulate.berth/total-cpu: 2400m } } } }
        waitSeconds: 1800
        expect: [{ running: deployment/api, replicas: 8 }]
      - suppose: { en: the load rises to 20 CPUs, es: la carga sube a 20 CPU, ru: нагрузка выросла до 20 CPU }
        patch: { deployment/api: { metadata: { annotations: { simulate.berth/total-cpu: "20" } } } }
        waitSeconds: 1800
        expect: [{ running: deployment/api, replicas: 10 }]
  - goal:
      en: api shrinks when the load falls, down to 2 replicas
      es: api se reduce cuando baja la carga, hasta 2 réplicas
      ru: api сокращается при спаде нагрузки, до 2 реплик
    hint:
      en: See minReplicas. Scaling down waits five minutes; `berth time 5m` lets them pass at once.
      es: Mira minReplicas. La reducción espera cinco minutos; `berth time 5m` los hace pasar al instante.
      ru: См. minReplicas. Перед сокращением автоскейлер ждёт пять минут; `berth time 5m` пропускает их сразу.
    checks:
      - suppose: { en: the load falls to 100m, es: la carga baja a 100m, ru: нагрузка упала до 100m }
        patch: { deployment/api: { metadata: { annotations: { simulate.berth/total-cpu: 100m } } } }
        waitSeconds: 1800
        expect: [{ running: deployment/api, replicas: 2 }]
solution: |
  kubectl set resources deployment api --requests=cpu=500m
  kubectl patch hpa api -p '{"spec":{"minReplicas":2,"maxReplicas":10}}'
alternatives:
  - |
    kubectl delete hpa api
    kubectl set resources deployment api --requests=cpu=0.5
    kubectl create -f - <<EOF
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: other}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
      minReplicas: 2
      maxReplicas: 10
      metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 300m}}}]
    EOF
shortcuts:
  - |
    kubectl delete hpa api
    kubectl set resources deployment api --requests=cpu=500m
    kubectl scale deployment api --replicas=3
  - kubectl patch hpa api -p '{"spec":{"minReplicas":3,"maxReplicas":10}}'
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: api, annotations: { simulate.berth/total-cpu: 900m } }
spec:
  selector: { matchLabels: { app: api } }
  template:
    metadata: { labels: { app: api } }
    spec:
      containers: [{ name: app, image: "api:1" }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: api }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: api }
  maxReplicas: 4
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 60 } } }]
