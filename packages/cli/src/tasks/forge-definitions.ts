// The names, arguments and flags of the commands for issues, pull requests, schedules and notices.
import { Option } from 'commander'
import { lazyAction } from '../core/program.js'
import {
  baseOption,
  branchCommand,
  jsonCommand,
  repoOption,
  sandboxOption,
  taskCommand,
  withChoiceFlags,
} from './flags.js'
import { unattendedOption } from './landing-definitions.js'

export const addForgeCommands = (): void => {
  jsonCommand('issues', '--repo ~/code/shop')
    .description("List the latest open issues of the repository's forge")
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./forge-commands.js')).issues))

  branchCommand('push', '3f2a --pull-request')
    .description("Commit a task's work to its own branch, and push that")
    .option('-m, --message <text>', "the commit's message")
    .option('--remote <name>', 'the remote (default: the one that git push would take)')
    .option('--pull-request', 'also open a pull request, or update it')
    .option('--title <text>', "the pull request's title")
    .addOption(
      new Option('--body <text>', 'its body (default: the template and the report)').conflicts(
        'bodyFile',
      ),
    )
    .option('--body-file <file>', 'its body, from a file')
    .option('--follow', 'have baton serve give its failed checks and reviews to the agent')
    .option('--no-verify', "skip the repository's git hooks")
    .action(lazyAction(async () => (await import('./one-shot-commands.js')).push))

  taskCommand('follow', '3f2a --stop')
    .description("Give the failed checks and reviews of a task's pull request to its agent")
    .option('--stop', 'stop doing so')
    .action(lazyAction(async () => (await import('./forge-commands.js')).follow))

  withChoiceFlags(jsonCommand('schedule', '"0 7 * * 1-5" "Update the dependencies" --sandbox'))
    .description('Have baton serve run a task by cron')
    .argument('<cron>', 'minute, hour, day of the month, month and day of the week, in quotes')
    .argument('<text...>', 'what to do, or - to read that from standard input')
    .option('--timezone <name>', "such as Europe/Paris (default: the server's)")
    .addOption(new Option('--agent <name>', 'the agent (default: developer)').conflicts('workflow'))
    .option('--workflow <name>', 'a workflow, such as ralph, in place of an agent')
    .addOption(sandboxOption())
    .addOption(unattendedOption())
    .option('--land', 'have each run join the merge queue when it completes')
    .addOption(baseOption())
    .addOption(repoOption())
    .action(lazyAction(async () => (await import('./schedule-commands.js')).schedule))

  const actions = ['run', 'pause', 'resume', 'delete']
  const action = (name: string, help: string): Option =>
    new Option(`--${name} <id>`, help).conflicts(actions.filter((it) => it !== name))
  jsonCommand('schedules', '--pause 9b1c')
    .description('List the schedules, with their next and last runs')
    .addOption(action('run', "run this one now, and print its task's id"))
    .addOption(action('pause', 'pause this one'))
    .addOption(action('resume', 'let this one go on'))
    .addOption(action('delete', 'delete this one. Its tasks stay'))
    .action(lazyAction(async () => (await import('./schedule-commands.js')).schedules))

  jsonCommand('notify', `'notify-send Baton "$(jq -r .title)"'`)
    .description('Show or set the command that is told when a task needs you or ends')
    .argument('[command]', "a shell line that reads a line of JSON, or '' for none")
    .action(lazyAction(async () => (await import('./forge-commands.js')).notify))
}
