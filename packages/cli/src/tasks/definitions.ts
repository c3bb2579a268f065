// The names, arguments and flags of the task commands.
import { InvalidArgumentError, Option, type Command } from 'commander'
import { command, dataDir, lazyAction, wholeNumber } from '../core/program.js'

const UNLIMITED = Number.MAX_SAFE_INTEGER

const positiveNumber = (text: string): number => {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text)
  throw new InvalidArgumentError('It must be a number above 0.')
}

const serverCommand = (name: string, description: string, example: string): Command =>
  command(name, description, example)
    .addOption(dataDir())
    .addOption(new Option('--url <address>', 'use this server, with BATON_TOKEN').env('BATON_URL'))

const jsonCommand = (name: string, description: string, example: string): Command =>
  serverCommand(name, description, example).option('--json', 'print JSON')

const taskCommand = (name: string, description: string, example: string): Command =>
  jsonCommand(name, description, example).argument('<id>', "the task's id, or its beginning")

const branchCommand = (name: string, description: string, example: string): Command =>
  taskCommand(name, description, example)
    .option('--into <branch>', 'another branch than the base')
    .option('--from <branch>', 'the branch that its worktree has been switched to')
    .option('--anyway', 'go ahead although the work is unfinished')

const repoOption = (): Option =>
  new Option('--repo <folder>', 'the repository, which is trusted (default: the current folder)')

const run = (): Promise<typeof import('./run-commands.js')> => import('./run-commands.js')
const oneShot = (): Promise<typeof import('./one-shot-commands.js')> =>
  import('./one-shot-commands.js')

export const addTaskCommands = (): void => {
  jsonCommand(
    'run',
    'Run a task to its end. Exits 0 completed, 1 failed, 2 wrong usage, 3 needs you',
    '"Fix the login form" --agent developer',
  )
    .argument('<text...>', 'what to do, or - to read that from standard input')
    .addOption(new Option('--agent <name>', 'the agent (default: developer)').conflicts('workflow'))
    .option('--workflow <name>', 'a workflow, such as ralph, in place of an agent')
    .addOption(repoOption())
    .option('--base <branch>', 'the branch to begin from (default: the one checked out)')
    .option('--unattended', 'let agents run any command without asking')
    .action(lazyAction(async () => (await run()).run))

  jsonCommand('list', 'List tasks, newest change first', '--status waiting,awaiting_input')
    .option('--status <types>', 'only these, with commas between them')
    .option('--search <words>', 'only those whose description has these words')
    .option('--limit <number>', 'at most this many', wholeNumber(1, UNLIMITED), 50)
    .action(lazyAction(async () => (await oneShot()).list))

  taskCommand('show', 'Show a task and its handoffs', '3f2a').action(
    lazyAction(async () => (await oneShot()).show),
  )

  taskCommand(
    'answer',
    "Answer a task's questions, decide its permission, or write to its agent",
    '3f2a "Use PostgreSQL"',
  )
    .argument(
      '<answers...>',
      'one for each question; for a permission: yes, always, no, or why not',
    )
    .addOption(repoOption())
    .action(lazyAction(async () => (await run()).answer))

  taskCommand('resume', 'Go on with a task, and stay with it as run does', '3f2a --max-cost-usd 5')
    .option('--agent <name>', 'another agent to take over')
    .option('--max-handoffs <number>', 'raise this budget', wholeNumber(1, UNLIMITED))
    .option('--max-tokens <number>', 'raise this budget', wholeNumber(1, UNLIMITED))
    .option('--max-cost-usd <number>', 'raise this budget', positiveNumber)
    .option('--max-minutes <number>', 'raise this budget', positiveNumber)
    .addOption(repoOption())
    .action(lazyAction(async () => (await run()).resume))

  taskCommand('cancel', 'Stop all work on a task', '3f2a').action(
    lazyAction(async () => (await oneShot()).cancel),
  )

  taskCommand('fork', 'Run again from a handoff, as a new task', '3f2a 2 --agent reviewer')
    .argument('<index>', "the handoff's index, as show lists it", wholeNumber(0, UNLIMITED))
    .option('--agent <name>', 'another agent')
    .addOption(new Option('--input <text>', 'another prompt').conflicts('inputFile'))
    .option('--input-file <file>', 'another prompt, from a file')
    .addOption(repoOption())
    .action(lazyAction(async () => (await run()).fork))

  branchCommand(
    'merge',
    "Merge a task's work into the branch that it began from, as one commit",
    '3f2a -m "Fix the login form"',
  )
    .option('-m, --message <text>', "the commit's message")
    .action(lazyAction(async () => (await oneShot()).merge))

  branchCommand('resolve', "Have an agent resolve a merge's conflicts", '3f2a')
    .option('--agent <name>', "the agent (default: the task's)")
    .addOption(repoOption())
    .action(lazyAction(async () => (await run()).resolve))

  branchCommand(
    'push',
    "Commit a task's work to its own branch, and push that",
    '3f2a --pull-request',
  )
    .option('-m, --message <text>', "the commit's message")
    .option('--remote <name>', "the remote (default: the base branch's, else origin)")
    .option('--pull-request', 'also open a pull request, with gh')
    .action(lazyAction(async () => (await oneShot()).push))

  taskCommand('export', "Print a task's whole record as JSON", '3f2a --out task.json')
    .addOption(
      new Option('--markdown', 'print a report for a pull request instead').conflicts('json'),
    )
    .option('--out <file>', 'write it there')
    .action(lazyAction(async () => (await oneShot()).exportTask))

  jsonCommand('import', 'Add an exported task, and print its new id', 'task.json')
    .argument('<file>', 'the export, or - for standard input')
    .option(
      '--repo <folder>',
      'its repository here (default: the same path, else the current folder)',
    )
    .action(lazyAction(async () => (await oneShot()).importTask))

  jsonCommand(
    'clean',
    'Free the worktrees of finished tasks, keeping their files in git',
    '--dry-run',
  )
    .option('--dry-run', 'only list them')
    .action(lazyAction(async () => (await oneShot()).clean))

  serverCommand(
    'mcp',
    "Serve tasks as MCP tools over standard input, for an editor's agent",
    '--repo ~/code/shop',
  )
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./mcp.js')).mcp))
}
