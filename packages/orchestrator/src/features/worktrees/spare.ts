// Makes one spare worktree, and tells whether it is still what a new worktree would be.
import type { TurnHost } from '@baton/agents'
import { copiesFingerprint, createWorktree, isSetUp, settleIndex } from '@baton/git'
import {
  describeCheckoutSettings,
  describeEdits,
  setupFingerprint,
  type Worktree,
} from '@baton/git'
import { commandText } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, skip, type Failure, type Fallible } from '../../engine/failure.js'
import { pause } from '../../engine/waiting.js'
import type { Ports, TakenSpare } from '../../ports/ports.js'
import { withSandbox } from '../permissions/sandbox.js'
import { requireConfig, type Config } from '../repositories/config.js'
import { setUpWorktree } from './setup.js'

const EVENTS_KEPT = 200
/** git trusts what it knows of a file only if the index was written in a later second. */
const INDEX_SETTLES_MS = 1100

export type SparePorts = Ports<'agents' | 'machine'>

export interface ReadySpare extends Pick<TakenSpare, 'setup' | 'activity'> {
  readonly worktree: Worktree
  /** The settings and the copied files that it was made with. */
  readonly settings: string
  /** As `setupFingerprint` gave it for its commit. */
  readonly inputs: string
  /** As `describeEdits` gave it after the setup. */
  readonly edits: string
}

const settingsOf = (
  { repo, base }: Worktree,
  config: Config,
  signal: AbortSignal,
): Fallible<string> => {
  const { setup, setupInputs, copy, sandbox, spare } = config
  return TE.flatMap(describeCheckoutSettings(repo, base, signal), (ofGit) =>
    fromPromise(async () => {
      const copies = await copiesFingerprint(repo, copy)
      return JSON.stringify([setup, setupInputs, copy, sandbox, spare, copies, ofGit])
    }),
  )
}

const inputsOf = (
  { repo, base }: Worktree,
  config: Config,
  signal: AbortSignal,
): Fallible<string> => {
  const setup = commandText(config.setup ?? '')
  return setupFingerprint(
    repo,
    { commit: base, setup, copy: [], paths: config.setupInputs },
    signal,
  )
}

export const makeSpare = (
  { machine }: SparePorts,
  worktree: Worktree,
  config: Config,
  stop: AbortSignal,
): Fallible<ReadySpare> => {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(config.checkSeconds * 1000)])
  const activity: TakenSpare['activity'][number][] = []
  // The first events say what was copied and run, and the last how it ended.
  const emit: TurnHost['emit'] = (event) =>
    void (activity.push(event) > EVENTS_KEPT && activity.splice(EVENTS_KEPT / 2, 1))
  let wantedAHost = false
  const isAllowedByRule = (): Promise<boolean> => ((wantedAHost = true), Promise.resolve(false))
  const sandbox = { machine, worktree, signal, emit, settings: config.sandbox, isAllowedByRule }
  return pipe(
    settingsOf(worktree, config, signal),
    TE.bindTo('settings'),
    TE.bind('inputs', () => inputsOf(worktree, config, signal)),
    TE.tap(() => createWorktree(worktree, { resetBranch: false }, signal)),
    TE.tap(() =>
      setUpWorktree(worktree, {
        machine,
        signal,
        emit,
        config: TE.right(config),
        withSandbox: (use) => withSandbox(sandbox, use),
        waitForCapacity: () => Promise.resolve(),
        record: () => skip,
      }),
    ),
    // A task's own rules might have allowed that host.
    TE.tap(() => (wantedAHost ? fail('unusable', 'Its setup was refused a host.') : skip)),
    TE.tapTask(() => () => pause(INDEX_SETTLES_MS, signal)),
    TE.tap(() => settleIndex(worktree, signal)),
    TE.bindW('edits', () => describeEdits(worktree, signal)),
    TE.map((made) => ({
      ...made,
      worktree,
      activity,
      setup: config.setup && commandText(config.setup),
    })),
  )
}

/** Whether nobody has edited the spare, and a worktree for `wanted` would be made from the same inputs. */
export const isFresh = (
  ports: SparePorts,
  spare: ReadySpare,
  wanted: Worktree,
  signal: AbortSignal,
): Fallible<boolean> =>
  pipe(
    requireConfig(ports, wanted.repo),
    TE.flatMap((config) =>
      TE.sequenceArray<string, Failure>([
        describeEdits(spare.worktree, signal),
        settingsOf(spare.worktree, config, signal),
        wanted.base === spare.worktree.base
          ? TE.right(spare.inputs)
          : inputsOf(wanted, config, signal),
      ]),
    ),
    TE.map(
      ([edits, settings, inputs]) =>
        edits === spare.edits &&
        settings === spare.settings &&
        inputs === spare.inputs &&
        isSetUp(spare.worktree),
    ),
  )
