// All that labs say in their own words, in each language. `{name}` stands for a value.
import type { Language } from "./lab.ts";

const PHRASES = {
  missing: {
    en: "{object} does not exist.",
    es: "{object} no existe.",
    ru: "{object} не существует.",
  },
  replicas: {
    en: "{object}: the number of replicas is {found}, and should be {wanted}.",
    es: "{object}: el número de réplicas es {found} y debería ser {wanted}.",
    ru: "{object}: число реплик — {found}, а должно быть {wanted}.",
  },
  unready: {
    en: "{object}: pods ready: {found} of {wanted}.",
    es: "{object}: pods listos: {found} de {wanted}.",
    ru: "{object}: готово подов: {found} из {wanted}.",
  },
  outdated: {
    en: "{object}: the rollout has not finished. Pods of an earlier template: {found}.",
    es: "{object}: el despliegue no ha terminado. Pods de una plantilla anterior: {found}.",
    ru: "{object}: обновление не завершено. Подов из прежнего шаблона: {found}.",
  },
  misplaced: {
    en: "{object} should not have a pod on {nodes}.",
    es: "{object} no debería tener ningún pod en {nodes}.",
    ru: "У {object} не должно быть подов на {nodes}.",
  },
  unconfined: {
    en: "Nothing keeps a new pod of {object} off {nodes}.",
    es: "Nada impide que un pod nuevo de {object} acabe en {nodes}.",
    ru: "Ничто не мешает новому поду {object} попасть на {nodes}.",
  },
  barred: {
    en: "A new pod of {object} could not go to {nodes}.",
    es: "Un pod nuevo de {object} no podría ir a {nodes}.",
    ru: "Новый под {object} не смог бы попасть на {nodes}.",
  },
  indifferent: {
    en: "No rule makes a new pod of {object} prefer {nodes} to {others}.",
    es: "Ninguna regla hace que un pod nuevo de {object} prefiera {nodes} a {others}.",
    ru: "Нет правила, по которому новый под {object} выбрал бы {nodes}, а не {others}.",
  },
  skewed: {
    en: "The pods of {object} are spread unevenly: {counts}. The difference may be at most {wanted}.",
    es: "Los pods de {object} están mal repartidos: {counts}. La diferencia puede ser de {wanted} como máximo.",
    ru: "Поды {object} распределены неравномерно: {counts}. Разница должна быть не больше {wanted}.",
  },
  crowded: {
    en: "Too many pods of {object} are together: {counts}. Each may have at most {wanted}.",
    es: "Hay demasiados pods de {object} juntos: {counts}. El máximo en cada uno es {wanted}.",
    ru: "Слишком много подов {object} в одном месте: {counts}. Допустимо не больше {wanted}.",
  },
  noPort: {
    en: "{object} has no port {wanted}.",
    es: "{object} no tiene el puerto {wanted}.",
    ru: "У {object} нет порта {wanted}.",
  },
  unserved: {
    en: "{object} sends no traffic to {endpoints}.",
    es: "{object} no envía tráfico a {endpoints}.",
    ru: "{object} не направляет трафик на {endpoints}.",
  },
  misserved: {
    en: "{object} sends traffic to {endpoints}, and should not.",
    es: "{object} envía tráfico a {endpoints} y no debería.",
    ru: "{object} направляет трафик на {endpoints}, а не должен.",
  },
  selector: {
    en: "Its selector is {selector}; the pod's labels are {labels}.",
    es: "Su selector es {selector}; las etiquetas del pod son {labels}.",
    ru: "Его селектор: {selector}; метки пода: {labels}.",
  },
  differs: {
    en: "{object}: {field} is {found}; expected: {wanted}.",
    es: "{object}: {field} es {found}; se esperaba: {wanted}.",
    ru: "{object}: сейчас {field} — {found}; ожидается: {wanted}.",
  },
  changed: {
    en: "{object}: {field} was to stay {wanted}, and is now {found}.",
    es: "{object}: {field} debía seguir siendo {wanted} y ahora es {found}.",
    ru: "{object}: поле {field} должно было остаться {wanted}, а стало {found}.",
  },
  added: {
    en: "{object} was added, which the task does not allow.",
    es: "Se ha añadido {object}, y la tarea no lo permite.",
    ru: "Добавлен объект {object}, а задание этого не допускает.",
  },
  admitted: {
    en: "The cluster accepts {object}, and should refuse it: {manifest}",
    es: "El clúster acepta {object} y debería rechazarlo: {manifest}",
    ru: "Кластер принимает {object}, а должен отклонить: {manifest}",
  },
  refused: {
    en: "The cluster refuses {object}: {message}",
    es: "El clúster rechaza {object}: {message}",
    ru: "Кластер отклоняет {object}: {message}",
  },
  supposing: {
    en: "Tried on a copy of the cluster: {what}.",
    es: "Probado en una copia del clúster: {what}.",
    ru: "Проверено на копии кластера: {what}.",
  },
  solved: {
    en: "Solved.",
    es: "Resuelto.",
    ru: "Задание выполнено.",
  },
  unsolved: {
    en: "Steps done: {found} of {wanted}. For a hint: berth lab hint {lab}",
    es: "Pasos completados: {found} de {wanted}. Para ver una pista: berth lab hint {lab}",
    ru: "Выполнено шагов: {found} из {wanted}. Подсказка: berth lab hint {lab}",
  },
  undo: {
    en: "Put back what you changed, or start again: berth lab reset {lab}",
    es: "Deshaz tus cambios o empieza de nuevo: berth lab reset {lab}",
    ru: "Верните всё как было или начните заново: berth lab reset {lab}",
  },
  started: {
    en: "Check your work with `berth lab verify {lab}`, and end with `berth lab stop {lab}`.\nPoint kubectl at the lab's cluster:",
    es: "Comprueba tu trabajo con `berth lab verify {lab}` y termina con `berth lab stop {lab}`.\nApunta kubectl al clúster del laboratorio:",
    ru: "Проверка: `berth lab verify {lab}`. Завершение: `berth lab stop {lab}`.\nПодключите kubectl к кластеру этой работы:",
  },
  notStarted: {
    en: "this lab is not running; start it with: berth lab start {lab}",
    es: "este laboratorio no está en marcha; inícialo con: berth lab start {lab}",
    ru: "эта работа не запущена; запустите её: berth lab start {lab}",
  },
  stopped: {
    en: "The lab's cluster is stopped.",
    es: "El clúster del laboratorio se ha detenido.",
    ru: "Кластер этой работы остановлен.",
  },
} as const satisfies Record<string, Record<Language, string>>;

export type Say = (phrase: keyof typeof PHRASES, values?: Readonly<Record<string, string | number>>) => string;

export function speaking(language: Language): Say {
  return (phrase, values = {}) => PHRASES[phrase][language].replace(/\{(\w+)\}/g, (_, name) => `${values[name]}`);
}
