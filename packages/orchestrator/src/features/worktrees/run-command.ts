// Runs one of a repository's commands in a folder, and shows what it writes as activity.
import { stripVTControlCharacters } from 'node:util'
import type { Machine, TurnHost } from '@baton/agents'
import { refuse } from '@baton/domain'
import { describeStartFailure, withoutNewline, withProgram } from '@baton/process'
import type { Outcome, Sandbox } from '@baton/process'
import { commandText } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { catchRejection, type Fallible } from '../../engine/failure.js'
import { limitOutput } from '../../ports/output-limit.js'
import { argvOf, type CommandLine } from '../repositories/config.js'

const TAIL_CHARS = 8000

export interface CommandOptions extends Pick<TurnHost, 'signal' | 'emit' | 'waitForCapacity'> {
  readonly machine: Machine
  readonly withSandbox: <A>(use: (sandbox: Sandbox | null) => Fallible<A>) => Fallible<A>
}

/** `tail` is the end of both its outputs. It fails only if the command cannot be started. */
export const runCommandLine = (
  cwd: string,
  command: CommandLine,
  { machine, signal, emit, waitForCapacity, withSandbox }: CommandOptions,
): Fallible<Outcome & { readonly tail: string }> =>
  withSandbox((sandbox) =>
    catchRejection(async () => {
      let tail = ''
      const output = limitOutput(emit)
      const show = (line: string): void => {
        tail = (tail + line).slice(-TAIL_CHARS)
        output.emit({ type: 'text', content: withoutNewline(line) })
      }
      emit({ type: 'tool_call', content: commandText(command) })
      const { env, turnsFolder: recordsFolder } = machine
      const launch = {
        argv: argvOf(command),
        cwd,
        env,
        recordsFolder,
        signal,
        waitForCapacity,
        sandbox,
      }
      const ran = await withProgram(launch, (child) => (child.endInput(), child.read(show, show)))
      output.end()
      return E.isLeft(ran)
        ? refuse('unusable', describeStartFailure(ran.left))
        : E.right({ ...ran.right, tail: stripVTControlCharacters(tail).trim() })
    }),
  )

/** Adds to the metadata of each event, so that readers can tell what it belongs to. */
export const marking =
  (
    emit: CommandOptions['emit'],
    marks: Readonly<Record<string, unknown>>,
  ): CommandOptions['emit'] =>
  (event) =>
    emit({ ...event, metadata: { ...event.metadata, ...marks } })
