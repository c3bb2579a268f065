import type { Machine } from '@baton/agents'
import { FromRunner, RUNNER_MARK, type ToRunner } from '@baton/domain'
import { describeFailure, describeStartFailure, withoutNewline, withProgram } from '@baton/process'
import type { ProcessScope, Sandbox } from '@baton/process'
import { jsonOrNull, match } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

export interface RunnerJob {
  readonly code: string
  /** `outline`, `run`, or the target to compile it for. */
  readonly mode: string
  readonly cwd: string
  readonly signal: AbortSignal
  readonly sandbox?: Sandbox | null
  readonly waitForCapacity?: () => Promise<void>
  readonly opening?: readonly ToRunner[]
  /** The next line is read only once this has settled. */
  readonly onMessage: (message: FromRunner, send: (reply: ToRunner) => void) => unknown
  readonly onPrinted?: (line: string) => unknown
}

/** Runs a workflow's code in a process of its own, and gives why that process ended. */
export type Runner = (job: RunnerJob) => Promise<string>

/** Escapes U+2028 and U+2029, which JSON leaves as they are and newer versions of readline split on. */
const asOneLine = (message: ToRunner): string =>
  JSON.stringify(message).replace(
    /[\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16)}`,
  )

export const runnerOn =
  (machine: Machine, program: string): Runner =>
  async ({ code, mode, opening = [], onMessage, onPrinted, ...place }) => {
    const argv = async (writeFile: ProcessScope['writeFile']): Promise<readonly string[]> => {
      const file = await writeFile('workflow.mjs', code)
      return [process.execPath, '--enable-source-maps', program, mode, file]
    }
    const { env, turnsFolder: recordsFolder } = machine
    const options = { ...place, argv, env, recordsFolder }
    const ran = await withProgram(options, async (child) => {
      const send = (message: ToRunner): void => child.write(`${asOneLine(message)}\n`)
      let fault: string | null = null

      const onLine = async (line: string): Promise<unknown> => {
        const [printed = '', own] = withoutNewline(line).split(RUNNER_MARK)
        if (printed !== '') await onPrinted?.(printed)
        if (own === undefined) return null
        const message = match(FromRunner, jsonOrNull(own))
        if (message && message.type !== 'fault') return onMessage(message, send)
        fault ??= message?.error ?? 'it sent a result or an event that is over 16 MiB, or damaged'
        return void child.close(0)
      }

      opening.forEach(send)
      const outcome = await child.read(onLine, (line) => void onPrinted?.(withoutNewline(line)))
      return fault ?? describeFailure(outcome, 'its process') ?? 'its process exited'
    })
    return E.isLeft(ran) ? describeStartFailure(ran.left) : ran.right
  }

const ANSWER_WAIT_MS = 30_000

/** Loads a workflow's code only to get one message about it. A Left is why none came. */
export const askRunner = async <T extends 'outline' | 'compiled'>(
  runner: Runner,
  type: T,
  job: Pick<RunnerJob, 'code' | 'mode' | 'cwd'>,
): Promise<E.Either<string, Extract<FromRunner, { type: T }>>> => {
  const messages: FromRunner[] = []
  const signal = AbortSignal.timeout(ANSWER_WAIT_MS)
  const cause = await runner({ ...job, signal, onMessage: (message) => messages.push(message) })
  const answer = messages.find((it): it is Extract<FromRunner, { type: T }> => it.type === type)
  return answer
    ? E.right(answer)
    : E.left(signal.aborted ? `it did not load in ${ANSWER_WAIT_MS / 1000} s` : cause)
}
