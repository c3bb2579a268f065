import { InvalidArgumentError, Option, type Command } from 'commander'
import { command, dataDir, exitWith, wholeNumber } from '../program.js'
import type { ExportOptions, ListOptions, MergeOptions } from './manage.js'
import type { ForkOptions, ResumeOptions, RunOptions } from './run.js'
import type { SessionOptions } from './session.js'

const MOST = Number.MAX_SAFE_INTEGER

const amount = (text: string): number => {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text)
  throw new InvalidArgumentError('It must be a number above 0.')
}

const connected = (name: string, description: string, example: string): Command =>
  command(name, description, example)
    .addOption(dataDir())
    .addOption(new Option('--url <address>', 'use this server, with BATON_TOKEN').env('BATON_URL'))

const reading = (name: string, description: string, example: string): Command =>
  connected(name, description, example).option('--json', 'print JSON')

const onTask = (name: string, description: string, example: string): Command =>
  reading(name, description, example).argument('<id>', "the task's id, or its beginning")

const offering = (name: string, description: string, example: string): Command =>
  onTask(name, description, example)
    .option('--into <branch>', 'another branch than the base')
    .option('--from <branch>', 'the branch that its worktree has been switched to')
    .option('--anyway', 'go ahead although the work is unfinished')

const repo = (): Option =>
  new Option('--repo <folder>', 'the repository, which is trusted (default: the current folder)')

const running = (): Promise<typeof import('./run.js')> => import('./run.js')
const managing = (): Promise<typeof import('./manage.js')> => import('./manage.js')

export const addTaskCommands = (): void => {
  reading(
    'run',
    'Run a task to its end. Exits 0 completed, 1 failed, 2 wrong usage, 3 needs you',
    '"Fix the login form" --agent developer',
  )
    .argument('<text...>', 'what to do, or - to read that from standard input')
    .addOption(new Option('--agent <name>', 'the agent (default: developer)').conflicts('workflow'))
    .option('--workflow <name>', 'a workflow, such as ralph, in place of an agent')
    .addOption(repo())
    .option('--base <branch>', 'the branch to begin from (default: the one checked out)')
    .option('--unattended', 'let agents run any command without asking')
    .action(async (words: string[], options: RunOptions) =>
      exitWith((await running()).run(words, options)),
    )

  reading('list', 'List tasks, newest change first', '--status waiting,awaiting_input')
    .option('--status <types>', 'only these, with commas between them')
    .option('--search <words>', 'only those whose description has these words')
    .option('--limit <number>', 'at most this many', wholeNumber(1, MOST), 50)
    .action(async (options: ListOptions) => exitWith((await managing()).list(options)))

  onTask('show', 'Show a task and its handoffs', '3f2a').action(
    async (id: string, options: SessionOptions) => exitWith((await managing()).show(id, options)),
  )

  onTask(
    'answer',
    "Answer a task's questions, decide its permission, or write to its agent",
    '3f2a "Use PostgreSQL"',
  )
    .argument(
      '<answers...>',
      'one for each question; for a permission: yes, always, no, or why not',
    )
    .addOption(repo())
    .action(async (id: string, texts: string[], options: SessionOptions) =>
      exitWith((await running()).answer(id, texts, options)),
    )

  onTask('resume', 'Go on with a task, and stay with it as run does', '3f2a --max-cost-usd 5')
    .option('--agent <name>', 'another agent to take over')
    .option('--max-handoffs <number>', 'raise this budget', wholeNumber(1, MOST))
    .option('--max-tokens <number>', 'raise this budget', wholeNumber(1, MOST))
    .option('--max-cost-usd <number>', 'raise this budget', amount)
    .option('--max-minutes <number>', 'raise this budget', amount)
    .addOption(repo())
    .action(async (id: string, options: ResumeOptions) =>
      exitWith((await running()).resume(id, options)),
    )

  onTask('cancel', 'Stop all work on a task', '3f2a').action(
    async (id: string, options: SessionOptions) => exitWith((await managing()).cancel(id, options)),
  )

  onTask('fork', 'Run again from a handoff, as a new task', '3f2a 2 --agent reviewer')
    .argument('<index>', "the handoff's index, as show lists it", wholeNumber(0, MOST))
    .option('--agent <name>', 'another agent')
    .addOption(new Option('--input <text>', 'another prompt').conflicts('inputFile'))
    .option('--input-file <file>', 'another prompt, from a file')
    .addOption(repo())
    .action(async (id: string, index: number, options: ForkOptions) =>
      exitWith((await running()).fork(id, index, options)),
    )

  offering(
    'merge',
    "Merge a task's work into the branch that it began from, as one commit",
    '3f2a -m "Fix the login form"',
  )
    .option('-m, --message <text>', "the commit's message")
    .action(async (id: string, options: MergeOptions) =>
      exitWith((await managing()).merge(id, options)),
    )

  offering('resolve', "Have an agent resolve a merge's conflicts", '3f2a')
    .option('--agent <name>', "the agent (default: the task's)")
    .addOption(repo())
    .action(async (id: string, options: MergeOptions) =>
      exitWith((await running()).resolve(id, options)),
    )

  offering('push', "Commit a task's work to its own branch, and push that", '3f2a --pull-request')
    .option('-m, --message <text>', "the commit's message")
    .option('--remote <name>', "the remote (default: the base branch's, else origin)")
    .option('--pull-request', 'also open a pull request, with gh')
    .action(async (id: string, options: MergeOptions) =>
      exitWith((await managing()).push(id, options)),
    )

  onTask('export', "Print a task's whole record as JSON", '3f2a --out task.json')
    .addOption(
      new Option('--markdown', 'print a report for a pull request instead').conflicts('json'),
    )
    .option('--out <file>', 'write it there')
    .action(async (id: string, options: ExportOptions) =>
      exitWith((await managing()).exportTask(id, options)),
    )

  reading('import', 'Add an exported task, and print its new id', 'task.json')
    .argument('<file>', 'the export, or - for standard input')
    .option(
      '--repo <folder>',
      'its repository here (default: the same path, else the current folder)',
    )
    .action(async (file: string, options: SessionOptions) =>
      exitWith((await managing()).importTask(file, options)),
    )

  reading('clean', 'Free the worktrees of finished tasks, keeping their files in git', '--dry-run')
    .option('--dry-run', 'only list them')
    .action(async (options: SessionOptions) => exitWith((await managing()).clean(options)))

  connected(
    'mcp',
    "Serve tasks as MCP tools over standard input, for an editor's agent",
    '--repo ~/code/shop',
  )
    .addOption(repo())
    .action(async (options: SessionOptions) => exitWith((await import('./mcp.js')).mcp(options)))
}
