// The card that asks the user for an answer, a permission or a way to resume. It is part of the
// Overview and Chat tabs, and has an action of its own.
import type { Task } from '@baton/shared'
import { finishAction, hasSucceeded, updateWith } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import * as Questions from '../../features/chat/update-questions.js'
import * as Permissions from '../../features/permissions/update.js'
import * as Resume from '../../features/runs/update-resume.js'

export interface Model {
  readonly attention: Questions.Model & Permissions.Model & Resume.Model
}

export const init: Model = {
  attention: { ...Questions.init, ...Permissions.init, ...Resume.init, action: null },
}

export type CardMsg = Questions.Msg | Permissions.Msg | Resume.Msg

const updateCard = updateWith<Model['attention'], Task>(
  Questions.handlers,
  Permissions.handlers,
  Resume.handlers,
)

export const handlers = {
  UsedCard: (model, { msg }: { msg: CardMsg }, task) => {
    const [attention, cmds] = updateCard(model.attention, msg, task)
    return [{ attention }, cmds]
  },
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>

/** A success clears all the card's fields, ready for the next thing that the task needs. */
export const receive = ({ attention }: Model, msg: RuntimeMsg): Update<Model> =>
  msg.type === 'Replied' && hasSucceeded(attention, msg, msg.route)
    ? [init, []]
    : [{ attention: finishAction(attention, msg)[0] }, []]
