order: 12
title:
  en: Spread across zones
  es: Reparto entre zonas
  ru: Распределение по зонам
task:
  en: |
    The six pods of web crowd into zone-a, which has the most nodes. If that zone fails, so does the site.
    Spread them over all three zones, so that no zone ever has more than one pod more than another.
    That must hold at any size: when a zone is full, further pods should wait. Leave the nodes and the requests alone.
  es: |
    Los seis pods de web se amontonan en zone-a, que tiene más nodos. Si esa zona cae, cae el sitio.
    Repártelos entre las tres zonas, de modo que ninguna tenga nunca más de un pod de diferencia con otra.
    Debe cumplirse con cualquier tamaño: si una zona se llena, los demás pods esperan. No toques los nodos ni los requests.
  ru: |
    Шесть подов web скопились в zone-a, где больше всего узлов. Откажет эта зона — откажет и сайт.
    Распределите их по трём зонам так, чтобы число подов в зонах различалось не больше чем на один.
    Это должно выполняться при любом размере: если зона заполнена, остальные поды ждут. Узлы и requests не меняйте.
nodes: ["node:4,cpu=2,zones=zone-a", "node:2,cpu=2,zones=zone-b+zone-c"]
steps:
  - goal:
      en: Six pods of web run, two in each zone
      es: Seis pods de web están en marcha, dos en cada zona
      ru: Шесть подов web работают, по два в каждой зоне
    hint:
      en: Use topologySpreadConstraints. In a rollout the old pods count too, unless matchLabelKeys names pod-template-hash.
      es: Usa topologySpreadConstraints. En un despliegue también cuentan los pods antiguos, salvo que matchLabelKeys incluya pod-template-hash.
      ru: Нужны topologySpreadConstraints. При обновлении учитываются и старые поды, если в matchLabelKeys нет pod-template-hash.
    checks:
      - { running: deployment/web, replicas: 6 }
      - { unchanged: deployment/web, fields: [spec.template.spec.containers.0.resources] }
      - &even { spread: deployment/web, by: topology.kubernetes.io/zone, maxSkew: 1 }
  - goal:
      en: The zones stay even as web grows, also when one is full
      es: Las zonas siguen equilibradas al crecer web, incluso si una se llena
      ru: Зоны остаются равными при росте web, даже когда одна заполнена
    hint:
      en: With whenUnsatisfiable ScheduleAnyway a constraint is only a wish; with DoNotSchedule it is a rule.
      es: Con whenUnsatisfiable ScheduleAnyway la restricción es solo un deseo; con DoNotSchedule es una regla.
      ru: При whenUnsatisfiable ScheduleAnyway ограничение — лишь пожелание, при DoNotSchedule — правило.
    checks:
      - suppose: { en: web grows to 18 replicas, es: web crece a 18 réplicas, ru: web вырос до 18 реплик }
        patch: { deployment/web: { spec: { replicas: 18 } } }
        expect: [*even, { has: deployment/web, field: status.readyReplicas, atLeast: 12 }]
  - goal:
      en: The nodes are as they were
      es: Los nodos siguen como estaban
      ru: Узлы остались прежними
    checks:
      - { unchanged: nodes, fields: [metadata.labels, spec.taints, status.allocatable] }
solution: |
  kubectl patch deployment web -p '
  spec:
    template:
      spec:
        topologySpreadConstraints:
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: web}}
            matchLabelKeys: [pod-template-hash]'
shortcuts:
  - kubectl patch deployment web -p '{"spec":{"template":{"spec":{"topologySpreadConstraints":[{"topologyKey":"topology.kubernetes.io/zone","maxSkew":1,"whenUnsatisfiable":"ScheduleAnyway","labelSelector":{"matchLabels":{"app":"web"}},"matchLabelKeys":["pod-template-hash"]}]}}}}'
  - kubectl label nodes --all topology.kubernetes.io/zone=zone-a --overwrite
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 6
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: app, image: "web:1", resources: { requests: { cpu: 500m } } }]
