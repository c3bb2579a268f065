// The names, arguments and flags of the commands that ask the record.
import { groupings } from '@baton/shared/internal'
import { Option, type Command } from 'commander'
import { lazyAction, wholeNumber } from '../core/program.js'
import {
  jsonCommand,
  positiveNumber,
  repoOption,
  sandboxOption,
  taskCommand,
  UNLIMITED,
} from './flags.js'
import { entrantOption, unattendedOption } from './landing-definitions.js'

const withFilters = (base: Command): Command =>
  base
    .option('--repo <folder>', 'only this repository')
    .option('--from <day>', 'from this day, such as 2031-05-17')
    .option('--to <day>', 'up to and including this day')

export const addRecordCommands = (): void => {
  jsonCommand('why', 'src/cart.ts:42')
    .description("Show the prompts that led to a line, or the origin of each of a file's lines")
    .argument('<place>', 'FILE:LINE, or FILE')
    .option('--rev <commit>', 'the file as it was in this commit')
    .option('--repo <folder>', 'the folder that FILE is relative to (default: the current one)')
    .action(lazyAction(async () => (await import('./why.js')).why))

  jsonCommand('notes', 'origin/main..main')
    .description("Write authorship notes for Baton's commits, under refs/notes/ai")
    .argument('[range]', 'a commit with all before it, or FROM..TO', 'HEAD')
    .option('--repo <folder>', 'the repository (default: the current folder)')
    .action(lazyAction(async () => (await import('./why.js')).notes))

  taskCommand('bisect', '3f2a "npm test -- cart"')
    .description('Find the handoff after which a command first fails. Exits 0 found, 1 otherwise')
    .argument(
      '[command...]',
      "a line for the shell, or after -- a program and its arguments (default: the repository's check)",
    )
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./bisect.js')).bisect))

  withFilters(jsonCommand('search', 'rounding --agent developer'))
    .description("Search all tasks' descriptions, prompts, outputs, commands, paths and commits")
    .argument('<words...>', 'what one text must have, in any case')
    .option('--agent <name>', 'only the work of this agent')
    .option('--limit <number>', 'at most this many hits (default: 50)', wholeNumber(1, 500))
    .action(lazyAction(async () => (await import('./record-commands.js')).search))

  withFilters(jsonCommand('usage', '--by model --csv'))
    .description('Add up what was spent, what of it landed and what was thrown away')
    .addOption(new Option('--by <group>', 'how to group it').choices(groupings).default('day'))
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .action(lazyAction(async () => (await import('./record-commands.js')).usage))

  jsonCommand('replay', '3f2a 9b1c --entrant claude-code:opus --entrant codex --sandbox')
    .description('Give landed tasks to programs or models again, and grade their work')
    .argument('<ids...>', "the tasks' ids, or their beginnings")
    .addOption(entrantOption())
    .option('--max-cost-usd <number>', 'for all runs together', positiveNumber)
    .option('--max-tokens <number>', 'for all runs together', wholeNumber(1, UNLIMITED))
    .option('--max-minutes <number>', 'for all runs together', positiveNumber)
    .addOption(sandboxOption())
    .addOption(unattendedOption())
    .option('--dry-run', 'only say how many runs it would make')
    .option('--detach', "leave it to baton serve, and print the replay's id")
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./replay-commands.js')).replay))

  jsonCommand('replays', '--json')
    .description('List the replays, with their results')
    .option('--cancel <id>', 'stop this one')
    .option('--delete <id>', 'delete this one, with its runs')
    .action(lazyAction(async () => (await import('./replay-commands.js')).replays))
}
