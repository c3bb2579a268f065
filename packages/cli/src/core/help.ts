// How `baton --help` groups the commands, and what a word that is no command gets.
import type { Command } from 'commander'
import { closest, distance } from 'fastest-levenshtein'

const GROUPS = {
  'Serving:': 'serve demo mcp',
  'Beginning a task:': 'run plan start models adopt issues split race races keep',
  'Looking at tasks:': 'list show logs diff open preview shell edit',
  'Working with an agent:':
    'say interrupt rewind answer access rules resume cancel fork attach detach',
  'Landing work:': 'check land queue update merge resolve push follow',
  'Asking the record:': 'why notes bisect search usage replay replays',
  'While you are away:': 'schedule schedules notify',
  'Keeping and removing tasks:': 'rename export import delete clean kept restore',
  'Setting up:': 'agents doctor build worker migrate',
}

const MOST_TYPOS = 2

export const groupCommands = (program: Command): void => {
  for (const command of program.commands) {
    const group = Object.entries(GROUPS).find(([, it]) => it.split(' ').includes(command.name()))
    if (group) command.helpGroup(group[0])
  }
}

/** `serve` is the default command, so it gets each word that is no command. */
export const refuseUnknownCommands = (program: Command, serve: Command): Command =>
  serve.allowExcessArguments().hook('preAction', ({ args: [word] }) => {
    if (word === undefined) return
    if (program.args[0] === serve.name())
      serve.error(`error: serve takes no '${word}'. To choose a repository, use --repo.`)
    const nearest = closest(
      word,
      program.commands.map((it) => it.name()),
    )
    const advice =
      distance(word, nearest) <= MOST_TYPOS
        ? `Did you mean ${nearest}?`
        : 'To start a task, use baton run "TEXT". baton --help lists the commands.'
    serve.error(`error: unknown command '${word}'. ${advice}`)
  })
