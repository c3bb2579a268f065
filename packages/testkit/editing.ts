import { git, makeRepo } from './scratch.js'
import { startServer } from './server.js'

/** An agent that edits files. Its prompt ends in JSON such as `{ "a.txt": "new", "old.txt": null }`. */
export const editor = ({ fs, input, done }) => {
  for (const [path, text] of Object.entries(JSON.parse(input.trim().split('\n').at(-1)))) {
    fs.mkdirSync(path.replace(/[^/]*$/, '') || '.', { recursive: true })
    if (text === null) fs.rmSync(path)
    else fs.writeFileSync(path, text)
  }
  return done()
}

/** An agent that resolves every conflict by keeping both sides. */
export const resolver = ({ fs, input, done }) => {
  for (const [, path] of input.matchAll(/^- (.*)$/gm))
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace(/^[<=>]{7}.*\n/gm, ''))
  return done()
}

export const TEN_LINES = [...'0123456789'].map((digit) => `line ${digit}\n`).join('')

export const editingServer = async (
  files = { 'a.txt': TEN_LINES, '.gitignore': '*.env\n' },
  agents = {},
) => {
  const server = await startServer({
    repo: makeRepo(files),
    agents: { editor, resolver, ...agents },
  })
  return Object.assign(server, {
    edit: async (edits) =>
      server.reach(await server.start('editor', { prompt: JSON.stringify(edits) }), 'completed'),
    followUp: async (id, edits) => {
      await server.post(id, 'messages', { text: JSON.stringify(edits) })
      return server.reach(id, 'completed')
    },
    diff: async (id, query = '') => (await server.ok('GET', `/tasks/${id}/diff${query}`)).files,
  })
}

export const filesOfTip = (repo, branch = 'main') =>
  git(repo, 'show', '--name-only', '--format=', branch).split('\n')
