// Runs a command on a snapshot, and remembers which trees it has passed on.
import { createHash } from 'node:crypto'
import { readTree } from '@baton/git'
import { describeExit, keyedQueue, succeeded, type Outcome } from '@baton/process'
import { commandText, decodeJson } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { cancelled, fromPromise, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import type { RunRequest, RunResult, SnapshotRunner } from '../../ports/snapshot-runner.js'
import { type Config } from '../repositories/config.js'
import { runCommandLine } from '../worktrees/run-command.js'
import { configFor, fingerprintFor, runFolders, type FolderPorts } from './folders.js'

/** Someone else sends these, or the system when it runs out of memory. They say nothing about the files. */
const STOP_SIGNALS = ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP']

const resultOf = (command: string, ran: Outcome & { readonly tail: string }): RunResult => {
  const { exit, tail: output } = ran
  const exitCode = exit.type === 'exited' ? exit.code : null
  if (succeeded(ran)) return { verdict: 'passed', detail: `${command} passed.`, output, exitCode }
  const verdict =
    exit.type === 'killed' && STOP_SIGNALS.includes(exit.signal) ? 'stopped' : 'failed'
  return { verdict, detail: `${command} ${describeExit(exit)}.`, output, exitCode }
}

export const snapshotRunner = (ports: FolderPorts): SnapshotRunner => {
  const { keyValues } = ports.store
  const folders = runFolders(ports)
  const sameRuns = keyedQueue()

  /** Names all that a result depends on. */
  const keyOf = (request: RunRequest, config: Config): Fallible<string> => {
    const { task, commit, command, signal } = request
    return pipe(
      TE.sequenceSeqArray([
        readTree(task.repoPath, commit, signal),
        fingerprintFor(request, config),
      ]),
      TE.map((inputs) => JSON.stringify([task.repoPath, task.sandbox, command, ...inputs])),
      TE.map((text) => createHash('sha256').update(text).digest('hex')),
    )
  }

  const runAfresh = (request: RunRequest, key: string): Fallible<RunResult> => {
    const what = commandText(request.command)
    return pipe(
      folders.inFolder(request, what, ({ path }, options) =>
        runCommandLine(path, request.command, options),
      ),
      TE.map((ran) => resultOf(what, ran)),
      TE.tap(({ verdict, output }) =>
        fromPromise(() =>
          verdict === 'passed'
            ? keyValues.put('passed', key, JSON.stringify(output), request.task.id)
            : keyValues.remove('passed', key),
        ),
      ),
    )
  }

  const reuseOrRun = (request: RunRequest, key: string): Fallible<RunResult> =>
    TE.flatMap(
      fromPromise(async () => (request.mayReuse ? keyValues.get('passed', key) : null)),
      (stored) => {
        const output = decodeJson(t.string, stored ?? 'null')
        const detail = `${commandText(request.command)} has passed on these very files before.`
        return E.isRight(output)
          ? TE.right({ verdict: 'passed', detail, output: output.right, exitCode: 0 })
          : runAfresh(request, key)
      },
    )

  const run: SnapshotRunner['run'] = (request) => {
    const { task, signal, emit } = request
    return pipe(
      configFor(ports, request),
      TE.bindTo('config'),
      TE.bind('key', ({ config }) => keyOf(request, config)),
      // A second request for the same run waits for the first, whose pass it may then take.
      TE.flatMap(({ config, key }) =>
        inQueue(
          sameRuns,
          config.checkAlone ? task.repoPath : key,
          reuseOrRun(request, key),
          signal,
        ),
      ),
      TE.orElse(({ detail }): Fallible<RunResult> =>
        TE.right({
          verdict: 'stopped',
          detail: signal.aborted ? 'It was stopped.' : detail,
          output: '',
          exitCode: null,
        }),
      ),
      TE.tapIO(
        ({ verdict, detail }) =>
          () =>
            emit({
              type: 'tool_result',
              content: detail,
              metadata: { verdict, failed: verdict === 'failed' },
            }),
      ),
      TE.filterOrElse(
        () => !signal.aborted,
        () => cancelled,
      ),
    )
  }

  return { ...folders, run }
}
