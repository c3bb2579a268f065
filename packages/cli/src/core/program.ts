// The `baton` command itself, and what its subcommands' definitions share.
import { limits } from '@baton/shared/internal'
import { Command, InvalidArgumentError, Option } from 'commander'
import { version } from './installation.js'

export interface CommonFlags {
  readonly json?: boolean
  readonly repo?: string
  readonly dataDir?: string
}

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text)
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`)
  }

export const dataDir = (): Option =>
  new Option('--data-dir <folder>', 'where tasks and worktrees are kept').env('BATON_DATA_DIR')

export const maxAgents = (): Option =>
  new Option('--max-agents <number>', 'how many turns run at once')
    .argParser(wholeNumber(1, 10_000))
    .default(limits.agentsAtOnce)

export const program = new Command('baton')
  .description('Hands tasks to AI coding agents, and keeps every handoff on record.')
  .version(version)
  .exitOverride()

/** `example` is what follows the name in the example that ends the command's help. */
export const command = (name: string, example: string): Command =>
  program
    .command(name, { isDefault: name === 'serve' })
    .addHelpText('after', `\nExample:\n  baton ${name} ${example}`)

/** Loads a command's code only when it runs, so that a quick command does not load the server's. */
export const lazyAction =
  <Args extends unknown[]>(load: () => Promise<(...args: Args) => Promise<number>>) =>
  async (...args: Args): Promise<void> => {
    const run = await load()
    process.exitCode = await run(...args)
  }
