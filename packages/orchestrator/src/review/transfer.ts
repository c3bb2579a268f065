// A task's whole record, out to a file and in from one.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import type { Agent, PhaseEvent, TaskExport } from '@baton/shared'
import {
  EXPORT_FORMAT,
  Fact,
  foldTask,
  isBusy,
  messageOf,
  toHistoryEvent,
  toTask,
} from '@baton/shared/internal'
import type { Entry, TaskState } from '@baton/shared/internal'
import type { KeyedRequest, NewActivity } from '@baton/store'
import { activityPages } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { refuse } from '../core/command.js'
import { checkedEntries } from '../core/import-check.js'
import type { Services } from '../runtime/services.js'
import type { Outcome } from '../runtime/outcome.js'
import { attachmentPath, faultOfFilename } from '../workspace/attachments.js'
import { checkWhole, packOf, present, unpack } from '../workspace/packs.js'
import { differ } from '../workspace/diff.js'
import { isCurrent, siteOf } from '../workspace/site.js'
import { currentTree, keep } from '../workspace/snapshot.js'
import { readAttachments } from './fork.js'

const snapshotsIn = (entries: readonly Entry[]): readonly string[] => [
  ...new Set(entries.flatMap(({ fact }) => ('snapshot' in fact && fact.snapshot) || [])),
]

const basesIn = (entries: readonly Entry[]): readonly string[] =>
  entries.flatMap(({ fact }) =>
    fact.type === 'WorktreeCreated'
      ? fact.base.commit
      : fact.type === 'BaseBroughtIn'
        ? fact.commit
        : [],
  )

/** Puts edits that were made by hand since the last turn on record, so that an export has them. */
export const withHandEdits = ({ tasks, workspace }: Services, id: string): Promise<Outcome> =>
  tasks.hold(id, async (state, execute) => {
    const site = isBusy(state) ? null : siteOf(state)
    if (
      !site?.snapshot ||
      !isCurrent(site) ||
      !(await differ(site.repo, site.snapshot, await currentTree(site.path)))
    )
      return E.right(state)
    return execute({
      type: 'NoteFiles',
      fact: {
        type: 'SnapshotTaken',
        side: null,
        snapshot: await workspace.snapshot(site, 'exported'),
      },
    })
  })

export const exportTask = async ({ store }: Services, state: TaskState): Promise<TaskExport> => {
  const { id, repo } = state
  const facts = await store.readFacts(Fact, id, 0, state.seq)
  const activity: PhaseEvent[] = []
  for await (const page of activityPages(store, id)) activity.push(...page)
  const commits = existsSync(repo) ? await present(repo, snapshotsIn(facts)) : []
  const pack =
    commits.length > 0 ? await packOf(repo, commits, await present(repo, basesIn(facts))) : null
  return {
    format: EXPORT_FORMAT,
    task: toTask(state),
    history: facts.flatMap((entry) => toHistoryEvent(entry) ?? []),
    facts,
    activityCount: activity.length,
    activity,
    attachments: [...(await readAttachments(store, id, state.attachments))].map(
      ([filename, bytes]) => ({
        filename,
        base64: Buffer.from(bytes).toString('base64'),
      }),
    ),
    snapshots: pack?.toString('base64') ?? null,
  }
}

/** What an agent may run comes from the agent of that name here, and never from the file. */
const disarmed = (known: readonly Agent[], fact: Fact): Fact => {
  const local = (agent: Agent): Agent => {
    const own = known.find(
      ({ name, provider }) => name === agent.name && provider === agent.provider,
    )
    const { command = null, tools = null, disallowedTools = null, trusted = false } = own ?? {}
    return { ...agent, command, tools, disallowedTools, trusted }
  }
  if ('agent' in fact) return { ...fact, agent: local(fact.agent) }
  if (fact.type === 'IntentRecorded' && fact.intent.type === 'handoff')
    return { ...fact, intent: { ...fact.intent, agent: local(fact.intent.agent) } }
  if (fact.type === 'TurnEnded' && fact.ending.type === 'quota' && fact.ending.fallback)
    return { ...fact, ending: { ...fact.ending, fallback: local(fact.ending.fallback) } }
  return fact
}

/** A repository that lacks the task's base takes no snapshots, and the record stands without them. */
const takeSnapshots = async (
  repo: string,
  id: string,
  entries: readonly Entry[],
  pack: string | null,
): Promise<void> => {
  const bases = basesIn(entries)
  if (pack === null || (await present(repo, bases)).length < bases.length) return
  await unpack(repo, Buffer.from(pack, 'base64'))
  const commits = await present(repo, snapshotsIn(entries))
  await checkWhole(repo, commits)
  for (const commit of commits) await keep(repo, `${id}/imported`, commit)
}

export const asWritten = (
  taskId: string,
  { id: _, metadata, ...event }: PhaseEvent,
): NewActivity => {
  const { raw, ...rest } = metadata ?? {}
  return typeof raw === 'string'
    ? { ...event, taskId, raw, metadata: Object.keys(rest).length > 0 ? rest : null }
    : { ...event, taskId, metadata }
}

const damaged = (fault: string): Outcome<never> =>
  refuse('unusable', `Nothing was imported: ${fault.replace(/\.$/, '')}.`)

/** The task gets an id of its own, so that it can share no branch or ref with its original. */
export const importTask = async (
  { tasks, agents, repos, now }: Services,
  file: TaskExport,
  repo: string,
  request?: KeyedRequest,
): Promise<Outcome> => {
  const checked = checkedEntries(file)
  if (E.isLeft(checked)) return damaged(checked.left)
  const misnamed = checked.right.findIndex(
    ({ fact }) =>
      fact.type === 'AttachmentAdded' &&
      (faultOfFilename(fact.attachment.filename) ||
        fact.attachment.path !== attachmentPath(fact.attachment.filename)),
  )
  if (misnamed >= 0)
    return damaged(`facts[${misnamed}] has an attachment whose name is not a plain one`)
  const id = randomUUID()
  const known = (await agents.list(repo)).agents
  const entries: readonly Entry[] = [
    ...checked.right.map(({ fact, ...place }) => ({
      ...place,
      fact:
        fact.type === 'TaskCreated'
          ? { ...fact, id, repo: repos.addressOf(repo) }
          : disarmed(known, fact),
    })),
    { seq: checked.right.length + 1, at: now(), fact: { type: 'Imported' } },
  ]
  const fault = await takeSnapshots(repo, id, entries, file.snapshots).then(() => null, messageOf)
  const state = foldTask(entries)
  if (fault || !state) return damaged(`snapshots cannot be read (${fault})`)
  const attachments = new Map(
    file.attachments
      .filter(({ filename }) => state.attachments.some((it) => it.filename === filename))
      .map(({ filename, base64 }) => [filename, Buffer.from(base64, 'base64')]),
  )
  const activity = file.activity.map((event) => asWritten(id, event))
  return E.right(await tasks.adopt({ entries, state }, { request, attachments, activity }))
}
