import { spawn } from 'node:child_process'
import { stripVTControlCharacters } from 'node:util'
import type { NodeBasics, NodeContext, NodeDefinition, NodeResult } from '../types.js'
import { node, valueFrom, type From } from './basics.js'
import type { OutputMapper } from './simple.js'

const TAIL_CHARS = 20_000
const DEFAULT_TIMEOUT_MS = 30 * 60_000
/** How long the output is read after the exit, in case a stray process holds the pipe. */
const DRAIN_MS = 1000

type Command = string | readonly string[]

export interface CheckResult {
  readonly passed: boolean
  /** Null when a signal or the timeout ended it. */
  readonly exitCode: number | null
  /** The end of standard output and standard error together. */
  readonly output: string
}

export interface CheckOptions<S> extends NodeBasics {
  /** A list of arguments, or a line for the shell. Never put an agent's text in a line. */
  readonly command: From<S, Command>
  readonly onPass?: NodeResult<S>['goto']
  readonly onFail?: NodeResult<S>['goto']
  /** 30 minutes by default. */
  readonly timeoutMs?: number
  readonly outputMapper?: OutputMapper<S, CheckResult>
}

const runCommand = <S>(
  command: Command,
  { cwd, signal }: NodeContext<S>,
  timeoutMs: number,
): Promise<CheckResult> =>
  new Promise((resolve, reject) => {
    const [file = '', ...args] = typeof command === 'string' ? ['/bin/sh', '-c', command] : command
    const child = spawn(file, args, { cwd, detached: true, stdio: ['ignore', 'pipe', 'pipe'] })
    let output = ''
    const add = (text: string): void => void (output = (output + text).slice(-TAIL_CHARS))
    const endGroup = (): void => {
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL')
      } catch {
        // Nothing of it is left.
      }
    }
    const timer = setTimeout(
      () => (add(`\nIt was stopped after ${timeoutMs / 1000} s.`), endGroup()),
      timeoutMs,
    )
    signal.addEventListener('abort', endGroup)
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', add)
    child.once('error', (cause) => reject(new Error(`Could not run "${file}": ${cause.message}`)))
    child.once('exit', () => {
      endGroup()
      setTimeout(() => [child.stdout, child.stderr].forEach((it) => it.destroy()), DRAIN_MS).unref()
    })
    child.once('close', (exitCode) => {
      clearTimeout(timer)
      signal.removeEventListener('abort', endGroup)
      resolve({ passed: exitCode === 0, exitCode, output: stripVTControlCharacters(output) })
    })
  })

/** Runs a command in the worktree. A failure that nothing handles fails the step. */
export const checkNode = <S>(options: CheckOptions<S>): NodeDefinition<S> =>
  node('check', options, async (context) => {
    const command = valueFrom(options.command, context)
    const line = [command].flat().join(' ')
    context.emit({ type: 'tool_call', content: line })
    const result = await runCommand(command, context, options.timeoutMs ?? DEFAULT_TIMEOUT_MS)
    const { passed, exitCode, output } = result
    context.emit({ type: 'tool_result', content: output, metadata: { failed: !passed, exitCode } })
    const message = passed
      ? `${line} passed.`
      : `${line} failed${exitCode === null ? '' : ` with code ${exitCode}`}.`
    const mapped = await options.outputMapper?.(result, context)
    const goto = mapped?.goto ?? (passed ? options.onPass : options.onFail)
    // With no `goto`, only a mapper that feeds the edges can be said to handle a failure.
    if (!passed && goto === undefined && (!options.outputMapper || options.onPass !== undefined))
      throw new Error(message)
    return { message, ...mapped, goto }
  })
