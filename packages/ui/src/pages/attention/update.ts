// The card that asks the user for an answer, a permission or a way to resume. It is part of the
// Overview and Chat tabs, and has an action of its own.
import type { Task } from '@baton/shared'
import { finishAction, hasSucceeded, type HasAction } from '../../core/action.js'
import type { RuntimeMsg, Update } from '../../core/update.js'
import * as Questions from '../../features/chat/update-questions.js'
import * as Permissions from '../../features/permissions/update.js'
import * as Resume from '../../features/runs/update-resume.js'

export interface Model {
  readonly attention: Questions.Model & Permissions.Model & Resume.Model
}

export type Msg =
  | { readonly type: 'Questions'; readonly msg: Questions.Msg }
  | { readonly type: 'Permissions'; readonly msg: Permissions.Msg }
  | { readonly type: 'Resume'; readonly msg: Resume.Msg }

export const init: Model = {
  attention: { ...Questions.init, ...Permissions.init, ...Resume.init, action: null },
}

export const update = ({ attention }: Model, { type, msg }: Msg, task: Task): Update<Model> => {
  const wrap = ([part, cmds]: Update<HasAction>): Update<Model> => [
    { attention: { ...attention, ...part } },
    cmds,
  ]
  switch (type) {
    case 'Questions':
      return wrap(Questions.update(attention, msg, task))
    case 'Permissions':
      return wrap(Permissions.update(attention, msg, task))
    case 'Resume':
      return wrap(Resume.update(attention, msg, task))
  }
}

/** A success clears all the card's fields, ready for the next thing that the task needs. */
export const receive = ({ attention }: Model, msg: RuntimeMsg): Update<Model> =>
  msg.type === 'Replied' && hasSucceeded(attention, msg, msg.route)
    ? [init, []]
    : [{ attention: finishAction(attention, msg)[0] }, []]
