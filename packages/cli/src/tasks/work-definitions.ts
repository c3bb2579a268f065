// The names, arguments and flags of the commands for working with an agent.
import { Argument, Option, type Command } from 'commander'
import { lazyAction } from '../core/program.js'
import {
  baseOption,
  collect,
  sandboxOption,
  handoffIndex,
  jsonCommand,
  noExpand,
  repoOption,
  taskCommand,
  withChoiceFlags,
} from './flags.js'

const withStartFlags = (base: Command): Command =>
  withChoiceFlags(base)
    .addOption(new Option('--agent <name>', 'the agent (default: developer)').conflicts('workflow'))
    .option('--workflow <name>', 'a workflow, such as ralph, in place of an agent')
    .addOption(sandboxOption().conflicts('unattended'))
    .option('--unattended', 'let agents run any command as you, without asking')
    .option('--land', 'join the merge queue when it completes')
    .option('--detach', "leave it to baton serve, and print the task's id")
    .addOption(repoOption())

export const addStartCommands = (): void => {
  withStartFlags(jsonCommand('run', '"Fix the login form" --agent developer'))
    .description('Run a task to its end. Exits 0 completed, 1 failed, 2 wrong usage, 3 needs you')
    .argument('[text...]', 'what to do, or - to read that from standard input')
    .option('--issue <number>', 'an issue to work on, by its number or its address')
    .addOption(baseOption())
    .option('--after <id>', "begin once this task's work is on the base; may be repeated", collect)
    .addOption(noExpand())
    .action(lazyAction(async () => (await import('./start-commands.js')).run))

  jsonCommand('plan', '"Add a dark theme"')
    .description('Have an agent plan a task, and print the plan')
    .argument('<text...>', "what to do, - for standard input, or a task's id")
    .option('--agent <name>', 'the agent (default: planner)')
    .addOption(sandboxOption())
    .addOption(baseOption())
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./start-commands.js')).plan))

  withStartFlags(taskCommand('start', '3f2a'))
    .description('Start a planned task, and stay with it as run does')
    .action(lazyAction(async () => (await import('./start-commands.js')).start))

  jsonCommand('models', 'claude-code')
    .description("List a program's models, and the efforts of each")
    .argument('<provider>', 'such as claude-code, codex, gemini or opencode')
    .option('--repo <folder>', "the repository whose settings count (default: the server's)")
    .action(lazyAction(async () => (await import('./choice.js')).models))
}

export const addSteerCommands = (): void => {
  withChoiceFlags(taskCommand('say', '3f2a --now "Not that file"'))
    .description("Write to a task's agent, who gets it after the running turn")
    .argument('<text...>', 'the message, or - to read it from standard input')
    .option('--now', 'join the running turn')
    .option(
      '--to <index>',
      'join the turn of this handoff, where several are running',
      handoffIndex,
    )
    .option('--agent <name>', 'another agent')
    .option('-f, --follow', 'stay with the task as run does')
    .addOption(noExpand())
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./steer-commands.js')).say))

  taskCommand('interrupt', '3f2a')
    .description('End the running turn, and keep the conversation and the files')
    .action(lazyAction(async () => (await import('./steer-commands.js')).interrupt))

  taskCommand('rewind', '3f2a 2')
    .description('Take files and conversation back to before a handoff, and print its prompt')
    .argument('[index]', "the handoff's index, as show lists it", handoffIndex)
    .option('--undo', 'undo the latest rewind')
    .action(lazyAction(async () => (await import('./steer-commands.js')).rewind))
}

export const addPermissionCommands = (): void => {
  taskCommand('access', '3f2a sandbox')
    .description("Show or change what a task's agents may do")
    .addArgument(
      new Argument('[access]', 'what to change it to').choices(['ask', 'sandbox', 'unrestricted']),
    )
    .action(lazyAction(async () => (await import('./permission-commands.js')).access))

  jsonCommand('rules', '--add "Bash(npm test:*)"')
    .description('List, add or remove the rules for what agents may do without asking')
    .option('--add <rule>', 'allow this in the repository')
    .option('--task <id>', 'with --add, allow it for this task alone')
    .addOption(
      new Option('--remove <id>', "remove a rule, by its id or the id's beginning").conflicts(
        'add',
      ),
    )
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./permission-commands.js')).rules))
}

export const addReadCommands = (): void => {
  taskCommand('logs', '3f2a -f')
    .description("Print what a task's agents have said and done")
    .option('-f, --follow', 'go on until the task stops; Ctrl-C leaves it running')
    .option('--full', 'also print thinking, and all of every patch and result')
    .action(lazyAction(async () => (await import('./logs.js')).logs))

  taskCommand('diff', '3f2a --stat')
    .description('Print what a task or one of its handoffs has changed')
    .argument('[index]', "the handoff's index, as show lists it", handoffIndex)
    .option('--stat', 'only list the files')
    .option('--unmerged', 'what a merge would change on the base branch')
    .option('--since <tree>', 'only what has changed since the "tree" of an earlier diff --json')
    .action(lazyAction(async () => (await import('./diff.js')).diff))

  jsonCommand('open', '3f2a')
    .description('Open a task or the board in the browser, and print its address')
    .argument('[id]', "the task's id, or its beginning")
    .action(lazyAction(async () => (await import('./open.js')).open))
}

export const addTerminalCommands = (): void => {
  jsonCommand('adopt', '9b1c')
    .description("Make a task of a conversation from a program's terminal, or list those")
    .argument('[id]', "the conversation's id, or its beginning")
    .option('--provider <name>', "only this program's")
    .option('--agent <name>', 'the agent that goes on with it (default: developer)')
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./adopt.js')).adopt))

  taskCommand('attach', '3f2a')
    .description(
      "Open a task's conversation in its program's own terminal, and record what happens",
    )
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./attach.js')).attach))

  taskCommand('detach', '3f2a')
    .description('Take the conversation back after an attach that was killed')
    .action(lazyAction(async () => (await import('./attach.js')).detach))
}
