import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { childEnvironment } from '@baton/process'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

export interface Foreground {
  readonly argv: readonly string[]
  readonly cwd: string
}

export interface Ended {
  readonly exitCode: number | null
  readonly signalCode: NodeJS.Signals | null
}

/** Gives the terminal to a program until it ends, or says why it could not be started. */
export const runInForeground = async ({
  argv,
  cwd,
}: Foreground): Promise<E.Either<string, Ended>> => {
  const [program = '', ...args] = argv
  const env = { ...childEnvironment(process.env), PWD: cwd }
  const child = spawn(program, args, { cwd, env, stdio: 'inherit' })
  const passOn = (signal: NodeJS.Signals): void => void child.kill(signal)
  // The terminal sends the first two to the program itself. This process must outlive all four.
  for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => undefined)
  for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, passOn)
  try {
    await once(child, 'exit')
    return E.right(child)
  } catch (error) {
    return E.left(`${program} could not be started in ${cwd} (${messageOf(error)}).`)
  }
}
