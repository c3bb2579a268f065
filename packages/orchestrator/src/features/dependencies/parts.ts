// Makes the tasks that a task was split into, and starts them.
import {
  accessChanged,
  defaultAgentName,
  partAsDependency,
  taskCreated,
  toEntries,
} from '@baton/domain'
import type { Fact, NewPart, PartsStart, SetUpParts, Split, TaskState } from '@baton/domain'
import { laneOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, isFault, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import type { TaskEffectRun } from '../../ports/tasks.js'
import { readAttachments } from '../attachments/files.js'
import { chooseAgent, type ChoicePorts } from '../models/choose.js'
import { chooseSandbox, type AccessPorts } from '../permissions/access.js'

export type PartPorts = ChoicePorts & AccessPorts

const factsOf = (
  whole: TaskState,
  split: Split,
  { id, description, after }: NewPart,
): readonly Fact[] => {
  const { repo, folder, budget, sandbox, attachments } = whole
  const siblings = split.parts.filter((it) => after.includes(it.id)).map(partAsDependency)
  const dependencies = [...split.inherited, ...siblings]
  const place = {
    repo,
    folder,
    baseBranch: split.baseBranch,
    partOf: { kind: 'split', id: whole.id },
  } as const
  return [
    taskCreated({ id, description, budget, defaultAgent: defaultAgentName(whole), ...place }),
    ...attachments.map((attachment) => ({ type: 'AttachmentAdded', attachment }) as const),
    ...accessChanged({ sandbox: false, unattended: false }, { sandbox }),
    ...(dependencies.length > 0 ? [{ type: 'DependenciesSet', dependencies } as const] : []),
  ]
}

/** Their ids are on record, so a second try after a crash makes none twice. */
const makeParts = (
  { store, tasks }: PartPorts,
  whole: TaskState,
  split: Split,
): Fallible<unknown> =>
  TE.flatMap(
    fromPromise(() => readAttachments(store, whole)),
    (attachments) =>
      TE.traverseSeqArray((part: NewPart) => {
        const entries = toEntries(0, factsOf(whole, split, part), new Date().toISOString())
        return recoverFrom('conflict', skip)(tasks.create(part.id, entries, { attachments }))
      })(split.parts),
  )

/** One that the user has started or deleted is left alone. */
const startPart = (
  ports: PartPorts,
  id: string,
  start: PartsStart,
  signal: AbortSignal,
): Fallible<unknown> =>
  pipe(
    ports.tasks.open(id, signal),
    TE.flatMap((task): Fallible<unknown> => {
      if (laneOf(task.status) !== 'ready') return skip
      const { budget, unattended, land } = start
      const agentName = start.agentName ?? defaultAgentName(task)
      return pipe(
        chooseAgent(ports, { repo: task.repoPath, agentName, earlier: null, asked: start.choice }),
        TE.bind('sandbox', () => chooseSandbox(ports, task, start.sandbox || undefined)),
        TE.flatMap((chosen) =>
          ports.tasks.execute(id, {
            type: 'Start',
            ...chosen,
            prompt: null,
            budget,
            unattended,
            land,
          }),
        ),
      )
    }),
    recoverFrom('not_found', skip),
  )

export const partsPerformer =
  (ports: PartPorts) =>
  ({ state, effect: { split }, signal, deliver }: TaskEffectRun<SetUpParts>): Fallible<unknown> =>
  async () => {
    const { seq = 0, start = null } = split.due ?? {}
    const made = await (split.areMade ? skip : makeParts(ports, state, split))()
    if (E.isLeft(made)) return made
    let problem: string | null = null
    for (const { id } of split.parts) {
      const started = await (start ? startPart(ports, id, start, signal) : skip)()
      if (E.isLeft(started) && (isFault(started.left) || signal.aborted)) return started
      if (E.isLeft(started)) problem = `A part could not be started. ${started.left.detail}`
    }
    return deliver({ type: 'NotePartsSetUp', seq, problem })()
  }
