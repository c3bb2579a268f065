// The arguments and flags that several task commands share.
import { InvalidArgumentError, Option, type Command } from 'commander'
import { command, dataDir, wholeNumber } from '../core/program.js'

export const UNLIMITED = Number.MAX_SAFE_INTEGER

export const handoffIndex = wholeNumber(0, UNLIMITED)

export const serverCommand = (name: string, example: string): Command =>
  command(name, example)
    .addOption(dataDir())
    .addOption(new Option('--url <address>', 'use this server, with BATON_TOKEN').env('BATON_URL'))

export const jsonCommand = (name: string, example: string): Command =>
  serverCommand(name, example).option('--json', 'print JSON')

export const taskCommand = (name: string, example: string): Command =>
  jsonCommand(name, example).argument('<id>', "the task's id, or its beginning")

export const repoOption = (): Option =>
  new Option('--repo <folder>', 'the repository, which is trusted (default: the current folder)')

export const withChoiceFlags = (base: Command): Command =>
  base
    .option('--provider <name>', "another program than the agent's own, such as codex")
    .option('--model <id>', "a model, as baton models lists it; '' for the agent's own")
    .option('--effort <level>', 'how hard the model thinks, as baton models lists it')

export const noExpand = (): Option =>
  new Option('--no-expand', 'run no /command and read no @file that the text names')

export const branchCommand = (name: string, example: string): Command =>
  taskCommand(name, example)
    .option('--into <branch>', 'another branch than the base')
    .option('--from <branch>', 'the branch that its worktree has been switched to')
    .option('--anyway', 'go ahead although the work is unfinished, or undoes other work')
    .option('--expect-tree <id>', "refuse unless the task's files are this git tree")

/** For a flag that may be given several times. */
export const collect = (text: string, earlier: readonly string[] = []): readonly string[] => [
  ...earlier,
  text,
]

export const positiveNumber = (text: string): number => {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text)
  throw new InvalidArgumentError('It must be a number above 0.')
}

export const sandboxOption = (): Option =>
  new Option('--sandbox', 'let agents work in a sandbox, without asking')

export const baseOption = (): Option =>
  new Option('--base <branch>', 'the branch to begin from (default: the one checked out)')
