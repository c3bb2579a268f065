// The names, arguments and flags of the task commands.
import { Option } from 'commander'
import { lazyAction, wholeNumber } from '../core/program.js'
import { handoffIndex, jsonCommand, repoOption, serverCommand, taskCommand } from './flags.js'
import { branchCommand, positiveNumber, UNLIMITED, withChoiceFlags } from './flags.js'
import { addLandingCommands } from './landing-definitions.js'
import { addReadCommands, addStartCommands, addSteerCommands } from './work-definitions.js'
import { addPermissionCommands, addTerminalCommands } from './work-definitions.js'
import { addWorktreeCommands } from './worktree-definitions.js'
import { addRecordCommands } from './record-definitions.js'
import { addForgeCommands } from './forge-definitions.js'

export const addTaskCommands = (): void => {
  addStartCommands()

  jsonCommand('list', '--status waiting,awaiting_input')
    .description('List tasks, newest change first')
    .option('--status <types>', 'only these, with commas between them')
    .option('--search <words>', 'only those whose title or description has these words')
    .option('--limit <number>', 'at most this many', wholeNumber(1, UNLIMITED), 50)
    .action(lazyAction(async () => (await import('./one-shot-commands.js')).list))

  taskCommand('show', '3f2a')
    .description('Show a task and its handoffs')
    .action(lazyAction(async () => (await import('./one-shot-commands.js')).show))

  taskCommand('rename', '3f2a "Login form"')
    .description("Change a task's title")
    .argument('<title...>', "one line, or '' for the start of its description")
    .action(lazyAction(async () => (await import('./one-shot-commands.js')).rename))

  addReadCommands()
  addSteerCommands()

  const answersHelp =
    'one for each question; for a permission: yes, always, task RULE, repo RULE, no, or why not'
  taskCommand('answer', '3f2a "Use PostgreSQL"')
    .description("Answer a task's questions, decide its permission, or write to its agent")
    .argument('<answers...>', answersHelp)
    .option('--question <id>', 'the question to answer, where several are open')
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./run-commands.js')).answer))

  addPermissionCommands()

  withChoiceFlags(taskCommand('resume', '3f2a --max-cost-usd 5'))
    .description('Go on with a task, and stay with it as run does')
    .option('--agent <name>', 'another agent to take over')
    .option('--max-handoffs <number>', 'raise this budget', wholeNumber(1, UNLIMITED))
    .option('--max-tokens <number>', 'raise this budget', wholeNumber(1, UNLIMITED))
    .option('--max-cost-usd <number>', 'raise this budget', positiveNumber)
    .option('--max-minutes <number>', 'raise this budget', positiveNumber)
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./run-commands.js')).resume))

  taskCommand('cancel', '3f2a')
    .description('Stop all work on a task')
    .action(lazyAction(async () => (await import('./one-shot-commands.js')).cancel))

  withChoiceFlags(taskCommand('fork', '3f2a 2 --agent reviewer'))
    .description('Run again from a handoff, as a new task')
    .argument('<index>', "the handoff's index, as show lists it", handoffIndex)
    .option('--agent <name>', 'another agent')
    .addOption(new Option('--input <text>', 'another prompt').conflicts('inputFile'))
    .option('--input-file <file>', 'another prompt, from a file')
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./run-commands.js')).fork))

  addTerminalCommands()
  addWorktreeCommands()
  addLandingCommands()
  addRecordCommands()

  branchCommand('merge', '3f2a -m "Fix the login form"')
    .description("Merge a task's work into the branch that it began from, as one commit")
    .option('-m, --message <text>', "the commit's message")
    .action(lazyAction(async () => (await import('./one-shot-commands.js')).merge))

  branchCommand('resolve', '3f2a')
    .description("Have an agent resolve a merge's conflicts")
    .option('--agent <name>', "the agent (default: the task's)")
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./run-commands.js')).resolve))

  addForgeCommands()

  const markdown = new Option('--markdown', 'print a report for a pull request instead')
  taskCommand('export', '3f2a --out task.json')
    .description("Print a task's whole record as JSON")
    .addOption(markdown.conflicts('json'))
    .option('--out <file>', 'write it there')
    .action(lazyAction(async () => (await import('./file-commands.js')).exportTask))

  const repoHelp = 'its repository here (default: the same path, else the current folder)'
  jsonCommand('import', 'task.json')
    .description('Add an exported task, and print its new id')
    .argument('<file>', 'the export, or - for standard input')
    .option('--repo <folder>', repoHelp)
    .action(lazyAction(async () => (await import('./file-commands.js')).importTask))

  taskCommand('delete', '3f2a')
    .description('Delete a task, keeping its files in git')
    .action(lazyAction(async () => (await import('./one-shot-commands.js')).deleteTask))

  jsonCommand('clean', '--dry-run')
    .description(
      'Free the worktrees of finished tasks, keeping their files in git, and what is kept ready',
    )
    .option('--dry-run', 'only list them')
    .action(lazyAction(async () => (await import('./file-commands.js')).clean))

  const keptRepoHelp = 'look in this repository (default: all that Baton knows)'
  jsonCommand('kept', '--repo ~/code/shop')
    .description('List the deleted tasks whose files are kept in git')
    .option('--repo <folder>', keptRepoHelp)
    .action(lazyAction(async () => (await import('./file-commands.js')).kept))

  taskCommand('restore', '3f2a')
    .description("Make a branch of a deleted task's files")
    .option('--repo <folder>', keptRepoHelp)
    .action(lazyAction(async () => (await import('./file-commands.js')).restore))

  serverCommand('mcp', '--repo ~/code/shop')
    .description("Serve tasks as MCP tools over standard input, for an editor's agent")
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./mcp.js')).mcp))
}
