import type { Replay } from '@baton/shared'
import { commandText } from '@baton/shared/internal'
import { toMinutes } from '../races/ranking.js'
import type { Grade } from './facts.js'
import { placeOfRun, replayStream, type ReplayState } from './replay-stream.js'

const costOf = (grades: readonly Grade[]): number | null =>
  grades.length === 0 || grades.some((it) => it.costIncomplete || it.usage.costUsd === null)
    ? null
    : Number(grades.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0).toFixed(9))

export const toReplay = (replay: ReplayState): Replay => {
  const { id, repo, command, createdAt, begun, baselines, stopped } = replay
  const runs = replay.runIds.map((taskId, run): Replay['runs'][number] => {
    const { grade = null, isSeated = false } = begun[run] ?? {}
    const unbegun = stopped ? 'stopped' : 'waiting'
    return {
      ...placeOfRun(replay, run),
      state: grade?.verdict ?? (begun[run] ? 'running' : unbegun),
      taskId: isSeated ? taskId : null,
      detail: grade?.detail ?? (stopped && !begun[run] ? 'It was not begun.' : null),
      costUsd: grade && costOf([grade]),
      minutes: grade && toMinutes(grade.workedMs),
    }
  })
  return {
    id,
    state: replayStream.isBusy(replay) ? 'running' : 'done',
    repo,
    command: commandText(command),
    createdAt,
    tasks: replay.tasks.map(({ taskId, title }, task) => ({
      taskId,
      title,
      weak: baselines[task] ?? null,
    })),
    entrants: replay.entrants.map(({ label }, entrant) => {
      const own = runs.filter((it) => it.entrant === entrant)
      const passes = own.filter(({ state }) => state === 'passed')
      const grades = begun.flatMap(({ grade, isSeated }, run) =>
        grade && isSeated && runs[run]?.entrant === entrant ? grade : [],
      )
      return {
        label,
        passed: passes.length,
        failed: own.filter(({ state }) => state === 'failed').length,
        weakPasses: passes.filter(({ task }) => baselines[task]).length,
        costUsd: costOf(grades),
        minutes: toMinutes(grades.reduce((sum, { workedMs }) => sum + workedMs, 0)),
      }
    }),
    runs,
    detail: stopped,
  }
}
