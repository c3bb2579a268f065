import { spawn } from 'node:child_process'
import { stripVTControlCharacters } from 'node:util'
import type { NodeContext, NodeDefinition, NodeOptions, NodeResult } from '../definition/types.js'
import { createNode, valueOf, type Dynamic, type OutputMapper } from './basic.js'

const TAIL_CHARS = 20_000
const DEFAULT_TIMEOUT_MS = 30 * 60_000
/** How long the output is read after the exit, in case a leftover process holds the pipe open. */
const DRAIN_MS = 1000

type Command = string | readonly string[]

export interface CheckResult {
  readonly passed: boolean
  /** Null when a signal or the timeout ended it. */
  readonly exitCode: number | null
  /** The end of standard output and standard error together. */
  readonly output: string
}

export interface CheckOptions<S> extends NodeOptions {
  /** A list of arguments, or a line for the shell. Never put an agent's text in a shell line. */
  readonly command: Dynamic<S, Command>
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
    const append = (text: string): void => void (output = (output + text).slice(-TAIL_CHARS))
    const killGroup = (): void => {
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL')
      } catch {
        // The process group has already gone.
      }
    }
    const notice = `\nIt was stopped after ${timeoutMs / 1000} s.`
    const timer = setTimeout(() => (append(notice), killGroup()), timeoutMs)
    signal.addEventListener('abort', killGroup)
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', append)
    child.once('error', (cause) => reject(new Error(`Could not run "${file}": ${cause.message}`)))
    child.once('exit', () => {
      killGroup()
      setTimeout(() => [child.stdout, child.stderr].forEach((it) => it.destroy()), DRAIN_MS).unref()
    })
    child.once('close', (exitCode) => {
      clearTimeout(timer)
      signal.removeEventListener('abort', killGroup)
      resolve({ passed: exitCode === 0, exitCode, output: stripVTControlCharacters(output) })
    })
  })

/** Runs a command in the worktree. A failure that nothing handles fails the step. */
export const checkNode = <S>(options: CheckOptions<S>): NodeDefinition<S> =>
  createNode('check', options, async (context) => {
    const command = valueOf(options.command, context)
    const line = [command].flat().join(' ')
    context.emit({ type: 'tool_call', content: line })
    const result = await runCommand(command, context, options.timeoutMs ?? DEFAULT_TIMEOUT_MS)
    const { passed, exitCode, output } = result
    context.emit({ type: 'tool_result', content: output, metadata: { failed: !passed, exitCode } })
    const withCode = exitCode === null ? '' : ` with code ${exitCode}`
    const message = passed ? `${line} passed.` : `${line} failed${withCode}.`
    const mapped = await options.outputMapper?.(result, context)
    const goto = mapped?.goto ?? (passed ? options.onPass : options.onFail)
    // A mapper with no `onPass` is taken to record the result for the edges to act on.
    const edgesDecide = options.outputMapper && options.onPass === undefined
    if (!passed && goto === undefined && !edgesDecide) throw new Error(message)
    return { message, ...(!passed && { warning: message }), ...mapped, goto }
  })
