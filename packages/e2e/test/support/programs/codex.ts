import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { call, think } from '@baton/testkit/model'
import { read } from '@baton/testkit/scratch'

const patchThatAdds = (path, text) =>
  `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch`
const planWith = (step) => ({ plan: [{ step, status: 'in_progress' }] })

/** Rewrites the user's config.toml. */
export const editConfig = ({ CODEX_HOME }, edit) =>
  writeFileSync(join(CODEX_HOME, 'config.toml'), edit(read(CODEX_HOME, 'config.toml')))

/** Codex with a model that is not in its catalogue. */
export const codex = {
  name: 'codex',
  write: (path, text) =>
    call('exec_command', { cmd: `apply_patch <<'END'\n${patchThatAdds(path, text)}\nEND` }),
  run: (cmd) => call('exec_command', { cmd }),
  todo: (title) => [call('update_plan', planWith(title))],
  spawn: (message) => call('multi_agent_v1__spawn_agent', { message }),
  think,
  memory: '.codex/sessions',
  login: 'codex login',
  can: {
    steer: true,
    rewind: true,
    models: true,
    effort: true,
    commands: true,
    images: true,
    questions: true,
    terminal: true,
    cost: false,
  },
  pick: { model: 'gpt-5.5', effort: 'high', sent: [/"model":"gpt-5.5"/, /"effort":"high"/] },
  rulesFile: 'AGENTS.md',
  command: {
    files: {
      '.agents/skills/greet/SKILL.md':
        '---\nname: greet\ndescription: Greets\n---\nGreet the yak.\n',
    },
    name: 'greet',
    sent: 'Greet the yak',
  },
  exitCodes: true,
  settings: ['.codex/config.toml'],
  // `codex exec resume` takes the folder before its name, and has no background server to avoid.
  headless: (argv, prompt) => {
    if (!argv) return ['codex', 'exec', prompt]
    const flags = argv.slice(2, -1).filter((flag) => flag !== '--no-daemon')
    return ['codex', 'exec', ...flags, 'resume', argv.at(-1), prompt]
  },
}

/** Calls a tool from a script, which is the only way that the newer models have. */
const inScript = (tool, input) =>
  call('exec', `text(await tools.${tool}(${JSON.stringify(input)}))`)

/** Codex with a model from its catalogue, which gets other tools and another form of request. */
export const codexWithRealModel = {
  ...codex,
  title: 'codex with gpt-6.3-astra',
  configure: (env) =>
    editConfig(env, (text) => text.replace('model = "scripted"', 'model = "gpt-6.3-astra"')),
  write: (path, text) => inScript('apply_patch', patchThatAdds(path, text)),
  run: (cmd) => inScript('exec_command', { cmd }),
  todo: (title) => [inScript('update_plan', planWith(title))],
  spawn: (message) =>
    call('collaboration__spawn_agent', { task_name: 'scout', message, fork_turns: 'none' }),
  pick: {
    model: 'gpt-6.2-sol',
    effort: 'high',
    sent: [/"model":"gpt-6.2-sol"/, /"effort":"high"/],
  },
}
