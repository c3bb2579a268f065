#!/usr/bin/env node
import { limits, messageOf } from '@baton/shared/internal'
import { CommanderError, Option, type Command } from 'commander'
import type { InspectOptions } from './agents.js'
import type { BuildOptions } from './build/build.js'
import { command, dataDir, exitWith, program, wholeNumber } from './program.js'
import { addTaskCommands } from './tasks/commands.js'
import type { ServeOptions } from './serve.js'
import { exitCodes, fail } from './terminal.js'
import { addClusterCommands, withClusterOptions } from './cluster/commands.js'

const serving = (base: Command, port: number): Command =>
  base
    .option('--port <number>', 'the port, or 0 for a free one', wholeNumber(0, 65535), port)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--allowed-host <names...>', 'host names by which other machines may reach it')
    .option(
      '--max-agents <number>',
      'how many turns run at once',
      wholeNumber(1, 10_000),
      limits.agentsAtOnce,
    )
    .option('--no-open', 'do not open a browser')

withClusterOptions(
  serving(command('serve', 'Serve the page and the API', '--repo ~/code/shop'), 4870),
)
  .option(
    '--repo <folder>',
    'the repository for new tasks, or its git URL (default: the current folder)',
  )
  .addOption(dataDir())
  .action(async (options: ServeOptions) => exitWith((await import('./serve.js')).serve(options)))

serving(command('demo', 'Serve a sample repository with scripted agents', '--no-open'), 4871)
  .option('--data-dir <folder>', 'keep the demo here (default: a temporary folder)')
  .action(async (options: ServeOptions) => exitWith((await import('./demo/demo.js')).demo(options)))

addTaskCommands()

command('agents', 'List the agents, and the files that were skipped', '--repo . --json')
  .option('--repo <folder>', 'the repository whose agents count (default: the current folder)')
  .addOption(dataDir())
  .option('--json', 'print { agents, skipped }')
  .action(async (options: InspectOptions) =>
    exitWith((await import('./agents.js')).listAgents(options)),
  )

command('doctor', 'Check git, the agent programs and the data folder', '--json')
  .addOption(dataDir())
  .option('--json', 'print { ok, checks }')
  .action(async (options: InspectOptions) =>
    exitWith((await import('./doctor.js')).doctor(options)),
  )

command('build', 'Compile team workflows in TSX to Markdown for Claude Code', '"teams/*.tsx"')
  .argument('<files...>', 'files, folders or globs')
  .option('--out <folder>', 'where the Markdown goes', '.claude/commands')
  .addOption(
    new Option('--target <name>', 'the form of the team tools')
      .choices(['claude-code', 'teammate'])
      .default('claude-code'),
  )
  .addOption(
    new Option('--dry-run', 'print the Markdown, and write nothing').conflicts(['check', 'watch']),
  )
  .addOption(new Option('--check', 'exit with 1 when a file on disk is stale').conflicts('watch'))
  .option('--watch', 'build again whenever a file changes')
  .action(async (files: string[], options: BuildOptions) =>
    exitWith((await import('./build/build.js')).build(files, options)),
  )

addClusterCommands()

// A reader that has gone, such as `head` or a closed terminal, is no reason to stop working.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined)

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && exitCodes.usage
  else {
    fail(messageOf(error))
    process.exitCode =
      error instanceof Error && error.name === 'UsageError' ? exitCodes.usage : exitCodes.failed
  }
}
