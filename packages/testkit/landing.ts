// A repository with a real check, and an agent whose work the test dictates.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, tempFolder } from './scratch.js'
import { startServer } from './server.js'

/** Its prompt has the files to write as JSON. When it is sent back, it writes those of the signal `repair`. */
export const builder = async ({ fs, env, input, done, tool, waitFor }) => {
  const last = input.slice(input.lastIndexOf('\n\nYour work could not land') + 1)
  const isSentBack = /Your work could not land|Baton has merged/.test(last)
  const repair = `${env.SIGNALS}/repair`
  const job = isSentBack
    ? JSON.parse(fs.existsSync(repair) ? fs.readFileSync(repair, 'utf8') : '{}')
    : JSON.parse([...input.matchAll(/\{.*\}/g)].at(-1)[0])
  const { WAIT, FAIL, ...files } = job
  if (WAIT) await waitFor(WAIT)
  for (const [path, text] of Object.entries(files)) fs.writeFileSync(path, text)
  await (FAIL ? tool('report_completion', { status: 'failed', summary: FAIL }) : done())
}

/**
 * Fails if a file holds BAD, or two `.claim` files hold the same. Each run notes its tree in the
 * signal `runs`. It waits while the signal `hold` exists, and for `hold-NAME` if the tree has NAME.
 */
export const CHECK_SCRIPT = `git rev-parse HEAD^{tree} >> "$SIGNALS/runs"
echo checking
for name in '' $(ls | sed 's/^/-/'); do while test -e "$SIGNALS/hold$name"; do sleep 0.05; done; done
if grep -l BAD *.txt 2>/dev/null; then echo 'is bad'; exit 1; fi
same=$(awk 1 *.claim /dev/null 2>/dev/null | sort | uniq -d)
test -z "$same" || { echo "claimed twice: $same"; exit 1; }
`

export const checkedFiles = (config = {}) => ({
  'check.sh': CHECK_SCRIPT,
  'shared.txt': 'one\n',
  '.gitignore': 'deps/\n.env\nbuild/\n',
  '.baton/config.json': JSON.stringify({ check: 'sh check.sh', autoCheck: false, ...config }),
})

export const landingTools = (server) => {
  const describe = (files) => `Write ${JSON.stringify(files)}`
  const begin = async (files, { after, ...start } = {}) => {
    const { id } = await server.ok('POST', '/tasks', { description: describe(files), after })
    await server.post(id, 'start', { agentName: 'builder', ...start })
    return id
  }
  return {
    describe,
    begin,
    /** Makes a task, and waits until it has completed. */
    finish: async (files, start) => (await server.reach(await begin(files, start), 'completed')).id,
    landing: (id, state) => server.reach(id, ({ landing }) => landing?.state === state),
    runs: () =>
      existsSync(join(server.signals, 'runs'))
        ? read(server.signals, 'runs').trim().split('\n')
        : [],
  }
}

export const serveLanding = async ({
  config,
  files,
  agents,
  signals = tempFolder('signals'),
  ...options
} = {}) => {
  const repo = makeRepo({ ...checkedFiles(config), ...files })
  const server = await startServer({ repo, signals, agents: { builder, ...agents }, ...options })
  const trees = () => git(repo, 'log', '--reverse', '--format=%T', 'main').split('\n').slice(1)
  return { server, repo, trees, ...landingTools(server) }
}
