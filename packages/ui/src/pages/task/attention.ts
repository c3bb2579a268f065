// The cards that ask the user for an answer, a permission or a way to resume. They have an action of their own.
import type { Task } from '@baton/shared'
import { failAction, finishAction, hasSucceeded, updateWith } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import * as Questions from '../../features/chat/questions.js'
import * as Permissions from '../../features/permissions/permission-card.js'
import * as Resume from '../../features/runs/resume.js'
import { findUnusedChoice, type Model as Starting } from '../../features/runs/start.js'
import * as Attach from '../../features/terminal/attach.js'

export interface Model extends Starting {
  readonly attention: Questions.Model & Permissions.Model & Resume.Model
}

export const init: Pick<Model, 'attention'> = {
  attention: { ...Questions.init, ...Permissions.init, ...Resume.init, action: null },
}

const cards = [Questions.handlers, Permissions.handlers, Resume.handlers, Attach.handlers]
const updateCard = updateWith<Model['attention'], Task>(...cards)

export type CardMsg = MsgOf<(typeof cards)[number]>

export const handlers = {
  UsedCard: (model, { msg }: { msg: CardMsg }, task) => {
    const unused = msg.type === 'ClickedResume' && findUnusedChoice(model, task, 'Resume')
    const [attention, cmds] = unused
      ? failAction(model.attention, 'resumeTask', unused)
      : updateCard(model.attention, msg, task)
    return [{ attention }, cmds]
  },
} satisfies Handlers<Model, Task>

/** A success clears the fields that it used. A prompt's go with the prompt. */
export const receive = ({ attention }: Model, msg: RuntimeMsg): Update<Partial<Model>> => {
  if (msg.type === 'Waited' && msg.key === attention.gonePromptId)
    return [{ attention: { ...attention, gonePromptId: null } }, []]
  const used = {
    ...(hasSucceeded(attention, msg, 'answer') && Questions.afterAnswer(attention)),
    ...(hasSucceeded(attention, msg, 'resumeTask') && Resume.init),
  }
  return [{ attention: { ...finishAction(attention, msg)[0], ...used } }, []]
}

export const sync = ({ attention }: Model, task: Task): Update<Partial<Model>> => {
  const [changes, cmds] = Permissions.sync(attention, task)
  return [{ attention: { ...attention, ...changes } }, cmds]
}
