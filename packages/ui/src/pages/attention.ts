// The card that asks the user for an answer, a permission or a way to resume. It is part of the
// Overview and Chat tabs, and has an action of its own.
import type { Task } from '@baton/shared'
import { finishAction, hasSucceeded, updateWith } from '../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../core/index.js'
import * as Questions from '../features/chat/questions.js'
import * as Permissions from '../features/permissions/permission-card.js'
import * as Resume from '../features/runs/resume.js'
import * as Attach from '../features/terminal/attach.js'

export interface Model {
  readonly attention: Questions.Model & Permissions.Model & Resume.Model
}

export const init: Model = {
  attention: { ...Questions.init, ...Permissions.init, ...Resume.init, action: null },
}

const cards = [Questions.handlers, Permissions.handlers, Resume.handlers, Attach.handlers]
const updateCard = updateWith<Model['attention'], Task>(...cards)

export type CardMsg = MsgOf<(typeof cards)[number]>

export const handlers = {
  UsedCard: (model, { msg }: { msg: CardMsg }, task) => {
    const [attention, cmds] = updateCard(model.attention, msg, task)
    return [{ attention }, cmds]
  },
} satisfies Handlers<Model, Task>

/** A success clears the card's fields, ready for the next thing that the task needs. A prompt's go with the prompt. */
export const receive = ({ attention }: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Waited' && msg.key === attention.gonePromptId)
    return [{ attention: { ...attention, gonePromptId: null } }, []]
  return msg.type === 'Replied' && hasSucceeded(attention, msg, msg.route)
    ? [{ attention: { ...attention, ...Questions.init, ...Resume.init, action: null } }, []]
    : [{ attention: finishAction(attention, msg)[0] }, []]
}

export const sync = ({ attention }: Model, task: Task): Update<Model> => {
  const [changes, cmds] = Permissions.sync(attention, task)
  return [{ attention: { ...attention, ...changes } }, cmds]
}
