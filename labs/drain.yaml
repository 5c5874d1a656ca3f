order: 14
title:
  en: A drain that a budget blocks
  es: Un drain que un presupuesto bloquea
  ru: Drain, которому мешает бюджет
task:
  en: |
    worker-1 needs a new kernel, but `kubectl drain worker-1` never ends. Try it; Ctrl-C stops it.
    The budget that blocks it is right: two pods of payments must serve at all times.
    Drain the node, and leave things so that the next drain goes through as well.
  es: |
    worker-1 necesita un kernel nuevo, pero `kubectl drain worker-1` no termina nunca. Pruébalo; Ctrl-C lo detiene.
    El presupuesto que lo bloquea tiene razón: siempre debe haber dos pods de payments en servicio.
    Vacía el nodo y deja todo listo para que el próximo drain también funcione.
  ru: |
    На worker-1 нужно обновить ядро, но `kubectl drain worker-1` не завершается. Попробуйте; прервать можно по Ctrl-C.
    Бюджет, который этому мешает, верен: два пода payments должны работать всегда.
    Освободите узел и оставьте всё так, чтобы и следующий drain прошёл.
nodes: ["worker:2"]
steps:
  - goal:
      en: The budget keeps two pods, and lets one go
      es: El presupuesto protege dos pods y deja salir uno
      ru: Бюджет защищает два пода и отпускает один
    hint:
      en: See ALLOWED DISRUPTIONS in `kubectl get pdb`. With two needed and two running, none may go. Which number can you change?
      es: Mira ALLOWED DISRUPTIONS en `kubectl get pdb`. Si hacen falta dos y hay dos, ninguno puede salir. ¿Qué número puedes cambiar?
      ru: См. ALLOWED DISRUPTIONS в `kubectl get pdb`. Нужны два и работают два, значит, уйти не может ни один. Какое число можно изменить?
    checks:
      - { running: deployment/payments }
      - { has: poddisruptionbudget/payments, field: status.desiredHealthy, atLeast: 2 }
      - { has: poddisruptionbudget/payments, field: status.disruptionsAllowed, atLeast: 1 }
  - goal:
      en: worker-1 is cordoned and empty
      es: worker-1 está acordonado y vacío
      ru: worker-1 закрыт для новых подов и пуст
    hint:
      en: kubectl drain cordons the node, then evicts its pods as fast as their budgets allow.
      es: kubectl drain acordona el nodo y luego desaloja sus pods al ritmo que permiten sus presupuestos.
      ru: kubectl drain закрывает узел, а затем выселяет его поды так быстро, как позволяют бюджеты.
    checks:
      - { has: node/worker-1, field: spec.unschedulable, value: true }
      - { placed: deployment/payments, nodes: kubernetes.io/hostname!=worker-1 }
solution: |
  kubectl cordon worker-1
  kubectl scale deployment payments --replicas=3
  kubectl drain worker-1
shortcuts:
  - kubectl drain worker-1 --disable-eviction
  - |
    kubectl patch pdb payments -p '{"spec":{"minAvailable":1}}'
    kubectl drain worker-1
  - |
    kubectl delete pdb payments
    kubectl drain worker-1
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: payments }
spec:
  replicas: 2
  selector: { matchLabels: { app: payments } }
  template:
    metadata: { labels: { app: payments } }
    spec:
      containers: [{ name: app, image: "payments:1" }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: payments }
spec:
  minAvailable: 2
  selector: { matchLabels: { app: payments } }
