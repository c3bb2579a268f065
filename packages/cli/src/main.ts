#!/usr/bin/env node
import { CommanderError, Option, type Command } from 'commander'
import { addClusterCommands, withClusterOptions } from './cluster/commands.js'
import { command, dataDir, lazyAction, maxAgents, program, wholeNumber } from './core/program.js'
import { exitCodes, reportFailure, toFailure } from './core/terminal.js'
import { addTaskCommands } from './tasks/definitions.js'

const withServerOptions = (base: Command, port: number): Command =>
  base
    .option('--port <number>', 'the port, or 0 for a free one', wholeNumber(0, 65535), port)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--allowed-host <names...>', 'host names by which other machines may reach it')
    .addOption(maxAgents())
    .option('--no-open', 'do not open a browser')

withClusterOptions(
  withServerOptions(command('serve', 'Serve the page and the API', '--repo ~/code/shop'), 4870),
)
  .option(
    '--repo <folder>',
    'the repository for new tasks, or its git URL (default: the current folder)',
  )
  .addOption(dataDir())
  .action(lazyAction(async () => (await import('./serve.js')).serve))

withServerOptions(
  command('demo', 'Serve a sample repository with scripted agents', '--no-open'),
  4871,
)
  .option('--data-dir <folder>', 'keep the demo here (default: a temporary folder)')
  .action(lazyAction(async () => (await import('./demo/demo.js')).demo))

addTaskCommands()

command('agents', 'List the agents, and the files that were skipped', '--repo . --json')
  .option('--repo <folder>', 'the repository whose agents count (default: the current folder)')
  .addOption(dataDir())
  .option('--json', 'print { agents, skipped }')
  .action(lazyAction(async () => (await import('./inspect.js')).listAgents))

command('doctor', 'Check git, the agent programs and the data folder', '--json')
  .addOption(dataDir())
  .option('--json', 'print { ok, checks }')
  .action(lazyAction(async () => (await import('./inspect.js')).doctor))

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
  .action(lazyAction(async () => (await import('./build.js')).build))

addClusterCommands()

// Keep working when the output's reader goes away, as with `| head` or a closed terminal.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined)

try {
  await program.parseAsync()
} catch (error) {
  // Commander has already printed its own errors, and also throws after --help and --version.
  process.exitCode =
    error instanceof CommanderError
      ? error.exitCode && exitCodes.usage
      : reportFailure(toFailure(error))
}
