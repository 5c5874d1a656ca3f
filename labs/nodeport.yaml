order: 1
title:
  en: A Deployment behind a NodePort
  es: Un Deployment detrás de un NodePort
  ru: Deployment за NodePort
task:
  en: |
    The cluster is empty. Run three replicas of nginx:1.27 as the Deployment web. nginx listens on port 80.
    Put a Service named web in front of them: port 80 inside the cluster, and port 30080 on every node.
  es: |
    El clúster está vacío. Ejecuta tres réplicas de nginx:1.27 en el Deployment web. nginx escucha en el puerto 80.
    Ponles delante un Service llamado web: puerto 80 dentro del clúster y puerto 30080 en cada nodo.
  ru: |
    Кластер пуст. Запустите три реплики nginx:1.27 в Deployment с именем web. nginx слушает порт 80.
    Поставьте перед ними Service с именем web: порт 80 внутри кластера и порт 30080 на каждом узле.
steps:
  - goal:
      en: Three pods of the Deployment web run nginx:1.27
      es: Tres pods del Deployment web ejecutan nginx:1.27
      ru: Три пода Deployment web запускают nginx:1.27
    hint:
      en: kubectl create deployment takes --image and --replicas.
      es: kubectl create deployment admite --image y --replicas.
      ru: У kubectl create deployment есть флаги --image и --replicas.
    checks:
      - { running: deployment/web, replicas: 3 }
      - { has: deployment/web, field: spec.template.spec.containers, value: [{ image: "nginx:1.27" }] }
  - goal:
      en: The Service web leads to those pods, and to any that come later
      es: El Service web lleva a esos pods y a los que lleguen después
      ru: Service web ведёт на эти поды и на те, что появятся позже
    hint:
      en: A Service finds pods by their labels. kubectl expose copies the selector from the Deployment.
      es: Un Service encuentra los pods por sus etiquetas. kubectl expose copia el selector del Deployment.
      ru: Service находит поды по меткам. kubectl expose берёт селектор из Deployment.
    checks:
      - &serves { serves: service/web, port: 80, targetPort: 80, pods: deployment/web }
      - suppose: { en: web grows to four replicas, es: web crece a cuatro réplicas, ru: web вырос до четырёх реплик }
        patch: { deployment/web: { spec: { replicas: 4 } } }
        expect: [*serves]
  - goal:
      en: Port 30080 of every node leads to the Service
      es: El puerto 30080 de cada nodo lleva al Service
      ru: Порт 30080 каждого узла ведёт на Service
    hint:
      en: The type must be NodePort. Unless you set spec.ports[].nodePort, the cluster picks one from 30000 to 32767.
      es: El tipo debe ser NodePort. Si no fijas spec.ports[].nodePort, el clúster elige uno entre 30000 y 32767.
      ru: Нужен тип NodePort. Если не задать spec.ports[].nodePort, кластер сам выберет порт от 30000 до 32767.
    checks:
      - { has: service/web, field: spec.ports, value: [{ port: 80, nodePort: 30080 }] }
solution: |
  kubectl create deployment web --image=nginx:1.27 --replicas=3
  kubectl create service nodeport web --tcp=80:80 --node-port=30080
alternatives:
  - |
    kubectl create deployment web --image=nginx:1.27 --replicas=3
    kubectl expose deployment web --port=80
    kubectl patch service web -p '{"spec":{"type":"NodePort","ports":[{"port":80,"nodePort":30080}]}}'
shortcuts:
  - |
    kubectl run web --image=nginx:1.27 --labels=app=web
    kubectl create service nodeport web --tcp=80:80 --node-port=30080
  - |
    kubectl create deployment web --image=nginx:1.27 --replicas=3
    kubectl create service nodeport web --tcp=80:8080 --node-port=30080
