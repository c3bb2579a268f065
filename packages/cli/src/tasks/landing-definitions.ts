// The names, arguments and flags of the commands for checks, the merge queue, splits and races.
import { Option } from 'commander'
import { lazyAction, wholeNumber } from '../core/program.js'
import {
  baseOption,
  branchCommand,
  collect,
  jsonCommand,
  repoOption,
  sandboxOption,
  taskCommand,
} from './flags.js'

export const unattendedOption = (): Option =>
  new Option('--unattended', 'let agents run any command as you, without asking').conflicts(
    'sandbox',
  )

export const entrantOption = (): Option =>
  new Option(
    '--entrant <who>',
    'an agent or a program, as NAME, NAME:MODEL or NAME:MODEL@EFFORT; give one for each',
  )
    .argParser(collect)
    .makeOptionMandatory()

export const addLandingCommands = (): void => {
  taskCommand('check', '3f2a')
    .description("Run the repository's check on a task's files. Exits 0 passed, 1 otherwise")
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./landing-commands.js')).check))

  branchCommand('land', '3f2a -m "Fix the login form"')
    .description('Put a task in the merge queue, and wait. Exits 0 landed, 3 needs you')
    .option('-m, --message <text>', "the commit's message")
    .option(
      '--repairs <number>',
      'how often a failure goes back to the agent (default: 2)',
      wholeNumber(0, 10),
    )
    .option('--no-verify', "skip the repository's git hooks")
    .option('--detach', 'leave it to baton serve')
    .option('--leave', 'take it out of the queue instead')
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./landing-commands.js')).land))

  jsonCommand('queue', '--json')
    .description('List the tasks in the merge queues')
    .action(lazyAction(async () => (await import('./landing-commands.js')).queue))

  branchCommand('update', '3f2a --dry-run')
    .description("Bring the base branch into a task's files. Its agent gets any conflicts")
    .option('--dry-run', 'only say how far behind it is, and what it would conflict with')
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./landing-commands.js')).update))

  taskCommand('split', '3f2a --accept --land')
    .description('Have the planner propose how to split a task, or split it')
    .option('--agent <name>', 'the planner, or with --start the agent of each part')
    .addOption(new Option('--accept', "make the tasks of the planner's proposal").conflicts('file'))
    .option('--file <file>', 'make the tasks in this JSON file, as --json prints them')
    .option('--start', 'start them')
    .option('--land', 'start them, and land each when it completes')
    .addOption(sandboxOption())
    .addOption(unattendedOption())
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./split.js')).split))

  jsonCommand('race', '"Fix the login form" --entrant claude-code:opus --entrant codex --judge')
    .description('Give one job to several programs or models, and rank their work')
    .argument('<text...>', 'what to do, or - to read that from standard input')
    .addOption(entrantOption())
    .option('--judge [who]', 'have an agent rank those that pass (default: reviewer)')
    .addOption(sandboxOption())
    .addOption(unattendedOption())
    .option('--detach', "leave it to baton serve, and print the race's id")
    .addOption(baseOption())
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./race-commands.js')).race))

  jsonCommand('races', '--json')
    .description('List the races, with their entrants')
    .action(lazyAction(async () => (await import('./race-commands.js')).races))

  taskCommand('keep', '3f2a')
    .description('Keep this entrant of a race, and delete the others. git keeps their files')
    .action(lazyAction(async () => (await import('./race-commands.js')).keep))
}
