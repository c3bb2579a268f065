// The commands that correct an agent's course: say, interrupt and rewind.
import type { Task, TaskSummary } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  exitCodes,
  printAgentText,
  printJson,
  printStatus,
  reportFailure,
  usageError,
} from '../core/terminal.js'
import { readWords } from '../core/words.js'
import { choiceOf, type ChoiceOptions } from './choice.js'
import { shortId } from './describe.js'
import { request, type Attempt } from './request.js'
import { withTask, type Session, type SessionOptions } from './session.js'
import { printStatusOf, watch } from './watch.js'

interface SayOptions extends SessionOptions, ChoiceOptions {
  readonly agent?: string
  readonly now?: boolean
  readonly to?: number
  readonly follow?: boolean
  readonly expand: boolean
}

/** What has become of the message that was sent last. Null if a new turn has it. */
const describeDelivery = (
  { id, status, pendingMessages }: Task,
  before: TaskSummary,
): string | null => {
  const message = pendingMessages.findLast(({ seq }) => seq > before.seq)
  if (!message) return null
  if (message.steers !== null) return `It is on its way into the turn of handoff ${message.steers}.`
  return status.type === 'awaiting_input'
    ? `It is queued, since a question is open. Use baton answer ${shortId(id)}.`
    : "It is queued for the agent's next turn."
}

/** Another command's own server ends with that command's task, and so may not see this one through. */
const mustStay = (session: Session, before: TaskSummary): boolean =>
  session.alone || (!session.lasts && !before.busy)

export const say = async (id: string, words: string[], options: SayOptions): Promise<number> => {
  const { text, isTyped } = await readWords(words)
  if (text.trim() === '') return reportFailure(usageError('The message is empty.'))
  const { agent: agentName, to: handoffIndex } = options
  const when = options.now || handoffIndex !== undefined ? 'now' : 'after_turn'
  const expand = options.expand && isTyped
  const body = { text, agentName, when, handoffIndex, expand, ...choiceOf(options) } as const
  return withTask(id, options, (session, before) =>
    TE.flatMap(request(session, 'sendMessage', { params: before, body }), (task) => {
      const delivery = describeDelivery(task, before)
      if (delivery) printStatus(delivery)
      return options.follow || mustStay(session, before)
        ? watch(session, task.id, before, options)
        : TE.right(printStatusOf(task, options))
    }),
  )
}

export const interrupt = (id: string, options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, before) =>
    TE.flatMap(request(session, 'interruptTask', { params: before }), (task) =>
      // Queued messages go at once, and then the work goes on.
      session.alone && task.busy
        ? watch(session, task.id, before, options)
        : TE.right(printStatusOf(task, options)),
    ),
  )

const printRewind = (task: Task, index: number | undefined, { json }: SessionOptions): number => {
  const id = shortId(task.id)
  if (json) printJson(task)
  else if (index !== undefined && task.rewind?.prompt) printAgentText(task.rewind.prompt)
  printStatus(
    index === undefined
      ? 'The rewind is undone: the files and the conversation are back.'
      : `The files and the conversation are as they were before handoff ${index}.\nNext: baton say ${id} "TEXT", or baton rewind ${id} --undo`,
  )
  return exitCodes.done
}

type RewindOptions = SessionOptions & { readonly undo?: boolean }

export const rewind = async (
  id: string,
  index: number | undefined,
  options: RewindOptions,
): Promise<number> => {
  if ((index === undefined) !== Boolean(options.undo))
    return reportFailure(
      usageError('Give either the index of a handoff, as baton show lists it, or --undo.'),
    )
  const send = (session: Session, params: TaskSummary): Attempt<Task> =>
    index === undefined
      ? request(session, 'undoRewind', { params })
      : request(session, 'rewindTask', { params, body: { handoffIndex: index } })
  return withTask(id, options, (session, task) =>
    pipe(
      send(session, task),
      TE.map((rewound) => printRewind(rewound, index, options)),
    ),
  )
}
