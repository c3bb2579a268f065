import { setTimeout as sleep } from 'node:timers/promises'
import { list, match, struct, withDefault, type CommandInfo } from '@baton/shared/internal'
import * as t from 'io-ts'

/** A program with no commands may never send its list. */
const WAIT_MS = 5000

const Command = struct({ name: t.string, description: withDefault(t.string, '') })
const Update = struct({ availableCommands: list(Command) })

interface CommandList {
  readonly read: (update: unknown) => void
  readonly wait: () => Promise<readonly CommandInfo[]>
}

/** A program announces its commands in an update, some time after a session opens. */
export const commandList = (): CommandList => {
  let announce: (commands: readonly CommandInfo[]) => void = () => undefined
  const announced = new Promise<readonly CommandInfo[]>((resolve) => (announce = resolve))
  return {
    read: (update) => {
      const commands = match(Update, update)?.availableCommands
      if (commands) announce(commands.map((it) => ({ ...it, name: it.name.replace(/^\//, '') })))
    },
    wait: () => Promise.race([announced, sleep(WAIT_MS, [], { ref: false })]),
  }
}
