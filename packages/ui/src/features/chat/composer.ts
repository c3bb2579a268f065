// The box in which the user writes to the agent, on the Overview and Chat tabs.
import type { Task } from '@baton/shared'
import { call, failAction, hasSucceeded, isReply, startAction } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import { recipientName } from '../agents/choices.js'
import { nameUploads, type Model as Uploads } from '../attachments/attachments.js'
import { choiceToSend, programOf } from '../models/choice.js'
import { accessToSend, type Model as Access } from '../permissions/access.js'
import { afterTyping, type Model as Suggesting } from './suggestions.js'
import { workingHandoffs, type OpenHandoff } from './working.js'

export interface Model extends Suggesting, Uploads, Access {
  /** The running handoff that the user picked to write to, where there are several. */
  readonly steeredIndex: number | null
  /** The names of the files that were added to the message that is being written. */
  readonly messageFiles: readonly string[]
}

export const init = { messageDraft: '', steeredIndex: null, messageFiles: [] }

/** The handoff that a message sent now goes to. */
export const steeredHandoff = (model: Model, task: Task): OpenHandoff | undefined => {
  const working = workingHandoffs(task)
  return working.find(({ handoffIndex }) => handoffIndex === model.steeredIndex) ?? working[0]
}

/** Whether a message can join a running turn. While a question is open, a message answers it. */
export const canSteer = (model: Model, task: Task): boolean => {
  const record = task.agentChain[steeredHandoff(model, task)?.handoffIndex ?? -1]
  return task.status.type !== 'awaiting_input' && !!programOf(model, record?.provider)?.can.steer
}

type Timing = { when?: 'now' | 'after_turn'; handoffIndex?: number }

const timing = (model: Model, task: Task, later: boolean): Timing => {
  if (task.status.type === 'awaiting_input') return {}
  return later || !canSteer(model, task)
    ? { when: 'after_turn' }
    : { when: 'now', handoffIndex: steeredHandoff(model, task)?.handoffIndex }
}

const submit = (model: Model, { later }: { later: boolean }, task: Task): Update<Model> => {
  const text = model.messageDraft
  if (text.trim() === '' || model.action?.type === 'pending') return [model, []]
  if (model.uploadsUnderWay > 0)
    return failAction(
      model,
      'sendMessage',
      'A file is still being attached. Send again in a moment.',
    )
  const choice = choiceToSend(model, task, { agentName: recipientName(model, task) })
  const agentName = model.agentName || null
  const body = {
    text,
    agentName,
    expand: true,
    ...timing(model, task, later),
    ...choice,
    ...accessToSend(model, task),
  }
  return startAction(
    { ...model, menu: null },
    call('sendMessage', { params: { id: task.id }, body }),
  )
}

export const handlers = {
  TypedMessage: (model, { text, caret = text.length }: { text: string; caret?: number }, task) => {
    const [menu, cmds] = afterTyping({ ...model, messageDraft: text }, task, caret)
    return [{ ...menu, messageDraft: text }, cmds]
  },
  ChoseChatAgent: (_, { text }: { text: string }) => [{ agentName: text }, []],
  ChoseSteered: (_, { handoffIndex }: { handoffIndex: number }) => [
    { steeredIndex: handoffIndex },
    [],
  ],
  AddedMessageFiles: (
    { messageFiles, uploadsUnderWay },
    { files }: { files: readonly File[] },
    task,
  ) => {
    // An upload that is still under way is not among the task's attachments yet.
    const taken = [...task.attachments, ...messageFiles.map((filename) => ({ filename }))]
    const uploads = nameUploads(files, taken)
    const names = [...messageFiles, ...uploads.map(({ filename }) => filename)]
    return [
      { uploadsUnderWay: uploadsUnderWay + 1, messageFiles: names },
      [{ type: 'Upload', taskId: task.id, uploads }],
    ]
  },
  SubmittedMessage: submit,
} satisfies Handlers<Model, Task>

/** Clears the text that was sent, but not what the user has typed since. */
export const receive: Receiver<Model> = (model, msg) => {
  if (!isReply(msg, 'sendMessage') || !hasSucceeded(model, msg, 'sendMessage')) return [{}, []]
  const [draft, sent] = [model.messageDraft, msg.request.body.text]
  const messageDraft = draft.startsWith(sent) ? draft.slice(sent.length) : draft
  return [{ messageDraft, messageFiles: [], menu: null }, []]
}
