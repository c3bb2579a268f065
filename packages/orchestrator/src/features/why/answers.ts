// Puts the source of a line as the API gives it.
import { callersOf, findHandoff, titleOf, userWordsFor, type Handoff } from '@baton/domain'
import type { Why } from '@baton/shared'
import type { Blame, LineOrigin } from '@baton/shared/internal'
import type { Source, SourcedLine } from './origins.js'

export const handoffOf = (source: Source): Handoff | null =>
  source.type === 'task' && source.author.type === 'handoff'
    ? findHandoff(source.record.task, source.author.index)
    : null

const toOrigin = (source: Source): LineOrigin => {
  const task = source.type === 'outside' ? null : source.record?.task
  const handoff = handoffOf(source)
  return {
    origin: source.type === 'task' ? (handoff ? 'handoff' : 'hand') : source.type,
    commit: source.commit?.commit ?? null,
    taskId: source.type === 'missing' ? source.taskId : (task?.id ?? null),
    title: task ? titleOf(task) : (source.commit?.subject ?? null),
    handoffIndex: handoff?.index ?? null,
    agentName: handoff?.record.agentName ?? null,
    model: handoff?.record.model ?? null,
  }
}

const detailOf = (source: Source, { agentName, model, handoffIndex }: LineOrigin): string => {
  switch (source.type) {
    case 'task':
      return agentName === null
        ? "No agent wrote it. It came into the task's work by hand, or from a setup, a hook or a workflow's own code."
        : `${agentName}${model ? ` (${model})` : ''} wrote it, in handoff ${handoffIndex}.`
    case 'missing':
      return source.record
        ? "It is from this task, but the task's snapshots are no longer in its repository."
        : `It is from the task ${source.taskId}, whose record is not here: it was deleted, or is in another data folder.`
    case 'outside':
      return source.commit
        ? `No task of Baton's made it. ${source.commit.author} committed it.`
        : 'It is not committed, and is in no task.'
  }
}

export const toWhy = ({ source, text }: SourcedLine): Why => {
  const [origin, handoff] = [toOrigin(source), handoffOf(source)]
  const plain = { ...origin, text, detail: detailOf(source, origin) }
  if (!handoff || source.type !== 'task' || source.author.type !== 'handoff')
    return { ...plain, input: null, followUp: null, callers: [], userWords: null }
  const { task, entries } = source.record
  const callers = callersOf(task, handoff.index)
  const userWords = userWordsFor(task, entries, callers[0]?.handoffIndex ?? handoff.index)
  return {
    ...plain,
    input: handoff.record.input,
    followUp: source.author.followUp,
    callers,
    userWords,
  }
}

export const toBlame = (sourced: readonly SourcedLine[]): Pick<Blame, 'lines' | 'origins'> => {
  const origins = new Map<string, { index: number; origin: LineOrigin }>()
  const lines = sourced.map(({ text, source }) => {
    const origin = toOrigin(source)
    const key = JSON.stringify(origin)
    const known = origins.get(key) ?? { index: origins.size, origin }
    origins.set(key, known)
    return { text, origin: known.index }
  })
  return { lines, origins: [...origins.values()].map(({ origin }) => origin) }
}
