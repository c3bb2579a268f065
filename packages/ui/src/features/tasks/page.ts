import type { Task } from '@baton/shared'
import { updateWith, type Handlers, type PageModule, type Receiver } from '../../core/index.js'
import { receiveForTask, type TaskModel } from './live-task.js'

/** The update module of a feature on a task's page. Its handlers are also given the loaded task. */
interface Feature<Model> {
  readonly handlers: Handlers<Model, Task>
  readonly receive?: Receiver<Model>
}

type HandlerIn<Table> = Table extends unknown ? Table[keyof Table] : never

/** The intersection of the models that the tables' handlers take. */
export type ModelOf<Tables> =
  HandlerIn<Tables> extends (model: infer Model, ...rest: never[]) => unknown ? Model : never

export const taskPage = <Model extends TaskModel>(
  features: readonly Feature<Model>[],
  ...more: readonly Receiver<Model>[]
): Required<Pick<PageModule<Model>, 'update' | 'receive'>> => {
  const update = updateWith(...features.map(({ handlers }) => handlers))
  const receivers = [...features.flatMap(({ receive }) => receive ?? []), ...more]
  return {
    update: (model, msg) =>
      model.task.type === 'loaded' ? update(model, msg, model.task.value) : [model, []],
    receive: (model, msg) => receiveForTask(model, msg, receivers),
  }
}
