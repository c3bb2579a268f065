#!/usr/bin/env node
import { CommanderError, Option, type Command } from 'commander'
import { addClusterCommands, withClusterOptions } from './cluster/commands.js'
import { groupCommands, refuseUnknownCommands } from './core/help.js'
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

const serve = command('serve', '--repo ~/code/shop').description('Serve the page and the API')
const repoHelp = 'the repository for new tasks, or its git URL (default: the current folder)'
withClusterOptions(withServerOptions(serve, 4870))
  .option('--repo <folder>', repoHelp)
  .addOption(dataDir())
  .action(lazyAction(async () => (await import('./serve.js')).serve))

withServerOptions(command('demo', '--no-open'), 4871)
  .description('Serve a sample repository with scripted agents')
  .option('--data-dir <folder>', 'keep the demo here (default: a temporary folder)')
  .action(lazyAction(async () => (await import('./demo/demo.js')).demo))

addTaskCommands()

command('agents', '--repo . --json')
  .description('List the agents, and the files that were skipped')
  .option('--repo <folder>', 'the repository whose agents count (default: the current folder)')
  .addOption(dataDir())
  .option('--json', 'print { agents, skipped }')
  .action(lazyAction(async () => (await import('./inspect.js')).listAgents))

command('doctor', '--json')
  .description(
    "Check git, the agent programs, the repository's settings and forge, and the data folder",
  )
  .option('--repo <folder>', 'the repository (default: the current folder)')
  .addOption(dataDir())
  .option('--json', 'print { ok, checks }')
  .action(lazyAction(async () => (await import('./inspect.js')).doctor))

const target = new Option('--target <name>', 'the form of the team tools')
const dryRun = new Option('--dry-run', 'print the Markdown, and write nothing')
command('build', '"teams/*.tsx"')
  .description('Compile team workflows in TSX to Markdown for Claude Code')
  .argument('<files...>', 'files, folders or globs')
  .option('--out <folder>', 'where the Markdown goes', '.claude/commands')
  .addOption(target.choices(['claude-code', 'teammate']).default('claude-code'))
  .addOption(dryRun.conflicts(['check', 'watch']))
  .addOption(new Option('--check', 'exit with 1 when a file on disk is stale').conflicts('watch'))
  .option('--watch', 'build again whenever a file changes')
  .action(lazyAction(async () => (await import('./build.js')).build))

addClusterCommands()
groupCommands(program)
refuseUnknownCommands(program, serve)

// Keep working when the output's reader goes away, as with `| head` or a closed terminal.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined)

try {
  await program.parseAsync()
} catch (error) {
  // Commander has already printed its own errors, and also throws after --help and --version.
  if (error instanceof CommanderError) process.exitCode = error.exitCode && exitCodes.usage
  else process.exitCode = reportFailure(toFailure(error))
}
