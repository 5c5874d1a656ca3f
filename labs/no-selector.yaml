order: 3
title:
  en: Services without selectors
  es: Services sin selector
  ru: Service без селектора
task:
  en: |
    The database runs outside the cluster, at 192.0.2.10 and 192.0.2.11, on port 5432.
    The Service db looks for pods that will never exist. Make it lead to those two addresses.
    Then add a Service named mail that is only another name for smtp.example.com.
  es: |
    La base de datos está fuera del clúster, en 192.0.2.10 y 192.0.2.11, puerto 5432.
    El Service db busca pods que nunca existirán. Haz que lleve a esas dos direcciones.
    Después añade un Service llamado mail que sea solo otro nombre para smtp.example.com.
  ru: |
    База данных работает вне кластера: 192.0.2.10 и 192.0.2.11, порт 5432.
    Service db ищет поды, которых никогда не будет. Направьте его на эти два адреса.
    Затем добавьте Service с именем mail, который служит лишь другим именем для smtp.example.com.
steps:
  - goal:
      en: The Service db no longer looks for pods
      es: El Service db ya no busca pods
      ru: Service db больше не ищет поды
    hint:
      en: While a Service has a selector, the cluster writes its endpoints. A patch removes a field by setting it to null.
      es: Mientras un Service tenga selector, el clúster escribe sus endpoints. Un parche borra un campo poniéndolo a null.
      ru: Пока у Service есть селектор, эндпоинты пишет кластер. Чтобы удалить поле патчем, задайте ему null.
    checks:
      - { has: service/db, field: spec.selector, value: null }
  - goal:
      en: The Service db leads to both addresses
      es: El Service db lleva a las dos direcciones
      ru: Service db ведёт на оба адреса
    hint:
      en: Write an EndpointSlice with the label kubernetes.io/service-name=db. Its port needs the same name as the Service's.
      es: Escribe un EndpointSlice con la etiqueta kubernetes.io/service-name=db. Su puerto debe llamarse como el del Service.
      ru: Создайте EndpointSlice с меткой kubernetes.io/service-name=db. Имя его порта должно совпадать с именем порта Service.
    checks:
      - { serves: service/db, port: 5432, targetPort: 5432, addresses: [192.0.2.10, 192.0.2.11] }
  - goal:
      en: The name mail stands for smtp.example.com
      es: El nombre mail equivale a smtp.example.com
      ru: Имя mail указывает на smtp.example.com
    hint:
      en: A Service of type ExternalName is a DNS alias. It has no address and no endpoints.
      es: Un Service de tipo ExternalName es un alias de DNS. No tiene dirección ni endpoints.
      ru: Service типа ExternalName — это псевдоним в DNS. У него нет ни адреса, ни эндпоинтов.
    checks:
      - { has: service/mail, field: spec, value: { type: ExternalName, externalName: smtp.example.com } }
solution: |
  kubectl patch service db -p '{"spec":{"selector":null}}'
  kubectl apply -f - <<EOF
  apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata: {name: db-outside, labels: {kubernetes.io/service-name: db}}
  addressType: IPv4
  ports: [{name: sql, port: 5432}]
  endpoints: [{addresses: [192.0.2.10]}, {addresses: [192.0.2.11]}]
  EOF
  kubectl create service externalname mail --external-name=smtp.example.com
alternatives:
  - |
    kubectl patch service db -p '{"spec":{"selector":null}}'
    kubectl patch endpoints db -p '{"subsets":[{"addresses":[{"ip":"192.0.2.10"},{"ip":"192.0.2.11"}],"ports":[{"name":"sql","port":5432}]}]}'
    kubectl create service externalname mail --external-name=smtp.example.com
shortcuts:
  - |
    kubectl run db --image=postgres:17 --labels=app=db
    kubectl create service externalname mail --external-name=smtp.example.com
---
apiVersion: v1
kind: Service
metadata: { name: db }
spec:
  selector: { app: db }
  ports: [{ name: sql, port: 5432 }]
