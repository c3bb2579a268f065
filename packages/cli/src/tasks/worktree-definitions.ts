// The names, arguments and flags of the commands that take the user into a task's worktree.
import type { Command } from 'commander'
import { lazyAction } from '../core/program.js'
import { serverCommand, taskCommand } from './flags.js'

const visitCommand = (name: string): Command =>
  serverCommand(name, '3f2a').argument('<id>', "the task's id, or its beginning")

export const addWorktreeCommands = (): void => {
  taskCommand('preview', '3f2a')
    .description("Serve a task's files with the repository's dev command, and print the address")
    .option('--stop', 'stop serving them')
    .action(lazyAction(async () => (await import('./preview.js')).preview))

  visitCommand('shell')
    .description("Open your shell in a task's worktree")
    .action(lazyAction(async () => (await import('./visit-commands.js')).shell))

  visitCommand('edit')
    .description("Open a task's worktree with $VISUAL or $EDITOR")
    .action(lazyAction(async () => (await import('./visit-commands.js')).edit))
}
