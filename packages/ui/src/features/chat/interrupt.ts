// Ends the running turns, and keeps the conversation and the files.
import type { Task } from '@baton/shared'
import { call, finishAction, isReply, startAction, valueOf } from '../../core/index.js'
import type { Handlers, HasAction, Receiver, Update } from '../../core/index.js'
import { stopEditing, type Model as Editing } from './pending.js'
import type { Model as Suggesting } from './suggestions.js'
import { workingHandoffs } from './working.js'

export interface Model extends Editing, Pick<Suggesting, 'menu'> {
  /** An action of its own, so that no other request holds up an interrupt, or waits for one. */
  readonly interrupt: HasAction
}

export const init = { interrupt: { action: null } }

const interrupt = (model: Model, task: Task | null): Update<Partial<Model>> => {
  if (!task || workingHandoffs(task).length === 0) return [{}, []]
  const request = call('interruptTask', { params: { id: task.id } })
  const [next, cmds] = startAction(model.interrupt, request)
  return [{ interrupt: next }, cmds]
}

export const handlers = {
  ClickedInterrupt: (model, _, task) => interrupt(model, task),
} satisfies Handlers<Model, Task>

/** Esc closes what is open at the message box. With nothing to close, it interrupts. */
const onEscape = (model: Model): Update<Partial<Model>> => {
  if (model.menu) return [{ menu: null }, []]
  return model.editing ? stopEditing() : interrupt(model, valueOf(model.task))
}

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'PressedEscape') return onEscape(model)
  if (isReply(msg, 'sendMessage') && model.interrupt.action?.type === 'failed') return [init, []]
  return [{ interrupt: finishAction(model.interrupt, msg)[0] }, []]
}
