// The box in which the user writes to the agent.
import type { Task } from '@baton/shared'
import { list, nullable, type OpenQuestion } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, failAction, hasSucceeded, isReply, startAction, valueOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import { recipientName } from '../agents/choices.js'
import { nameUploads, type Model as Uploads } from '../attachments/attachments.js'
import { blankBudget } from '../budgets/budget-fields.js'
import { choiceToSend, programOf } from '../models/choice.js'
import { accessToSend } from '../permissions/access.js'
import { budgetToSend } from '../runs/launch.js'
import { findUnusedChoice, isFirstStart, type Model as Starting } from '../runs/start.js'
import type { Model as Conversing } from './conversation.js'
import { afterTyping, MESSAGE_BOX, type Model as Suggesting } from './suggestions.js'
import { workingHandoffs, type OpenHandoff } from './working.js'

export interface Model extends Suggesting, Uploads, Starting, Pick<Conversing, 'conversation'> {
  /** The running handoff that the user picked to write to, where there are several. */
  readonly steeredIndex: number | null
  /** The names of the files that were added to the message that is being written. */
  readonly messageFiles: readonly string[]
  /** The question that the draft answers. It is settled at the draft's first letter. */
  readonly answering: string | null
}

export const init = { messageDraft: '', steeredIndex: null, messageFiles: [], answering: null }

export const keptFields = {
  messageDraft: t.string,
  messageFiles: list(t.string),
  answering: nullable(t.string),
}

/** The box can answer only where there is no doubt what it answers: one question, of one part. */
export const soleQuestion = ({ openQuestions: [first, second] }: Task): OpenQuestion | null =>
  first?.questions.length === 1 && !second ? first : null

/** The open question that the box answers now. A question that came after the typing began is not it. */
export const answeredQuestion = (model: Model, task: Task): OpenQuestion | null =>
  model.messageDraft === ''
    ? soleQuestion(task)
    : (task.openQuestions.find(({ questionId }) => questionId === model.answering) ?? null)

/** A run that is live, or can be resumed, gives a message to one of its own steps. */
export const goesToWorkflow = ({ workflow }: Task): boolean =>
  workflow !== null && workflow.stage !== 'over'

/** Until an agent has talked with the user, they can choose which one does. */
export const canChooseRecipient = (model: Model, task: Task): boolean =>
  isFirstStart(task) ||
  (task.workflow?.stage === 'over' && valueOf(model.conversation)?.entryAgent === null)

/** The handoff that a message sent now goes to. */
export const steeredHandoff = (model: Model, task: Task): OpenHandoff | undefined => {
  const working = workingHandoffs(task)
  return working.find(({ handoffIndex }) => handoffIndex === model.steeredIndex) ?? working[0]
}

/** Whether a message can join a running turn. A turn that waits for an answer hears nothing else. */
export const canSteer = (model: Model, task: Task): boolean => {
  const record = task.agentChain[steeredHandoff(model, task)?.handoffIndex ?? -1]
  return task.status.type !== 'awaiting_input' && !!programOf(model, record?.provider)?.can.steer
}

type Timing = { when?: 'now' | 'after_turn'; handoffIndex?: number; questionId?: string }

const timing = (model: Model, task: Task, later: boolean): Timing => {
  const questionId = answeredQuestion(model, task)?.questionId
  if (questionId) return { questionId }
  return later || !canSteer(model, task)
    ? { when: 'after_turn' }
    : { when: 'now', handoffIndex: steeredHandoff(model, task)?.handoffIndex }
}

const UPLOADING = 'A file is still being attached. Send again in a moment.'

const submit = (model: Model, { later }: { later: boolean }, task: Task): Update<Model> => {
  const text = model.messageDraft
  if (text.trim() === '' || model.action?.type === 'pending') return [model, []]
  const obstacle =
    model.uploadsUnderWay > 0 ? UPLOADING : findUnusedChoice(model, task, 'A message')
  if (obstacle) return failAction(model, 'sendMessage', obstacle)
  const budget = budgetToSend(isFirstStart(task) ? model : { budget: blankBudget })
  if (budget._tag === 'Left') return failAction(model, 'sendMessage', budget.left)
  const agentName = recipientName(model, task)
  const body = {
    text,
    agentName: (canChooseRecipient(model, task) && model.agentName) || null,
    expand: true,
    ...timing(model, task, later),
    ...budget.right,
    ...(!goesToWorkflow(task) && choiceToSend(model, task, { agentName })),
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
    const answering =
      model.messageDraft === '' ? (soleQuestion(task)?.questionId ?? null) : model.answering
    return [{ ...menu, messageDraft: text, answering: text === '' ? null : answering }, cmds]
  },
  ChoseAnswering: (_, { questionId }: { questionId: string | null }) => [
    { answering: questionId },
    [{ type: 'Focus', id: MESSAGE_BOX }],
  ],
  ChoseMessageBox: () => [{}, [{ type: 'Focus', id: MESSAGE_BOX }]],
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
  const { agentName, budget } = msg.request.body
  const used = { ...(agentName && { agentName: '' }), ...(budget && { budget: blankBudget }) }
  return [{ ...used, messageDraft, messageFiles: [], menu: null, answering: null }, []]
}
