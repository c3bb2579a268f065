// Agents whose work the test dictates, for the tests that ask the record.
import { makeRepo } from '@baton/testkit/scratch'
import { startServer } from '@baton/testkit/server'

/** Its prompt ends in JSON: the files to write, a shell line in RUN, and in THEN the jobs for helpers. */
const writer = async ({ fs, childProcess, input, done, tool, say, waitFor }) => {
  if (input.includes('## helper has finished')) return done()
  const { THEN = [], RUN, WAIT, SAY, ...files } = JSON.parse(input.match(/\{.*\}/g).at(-1))
  for (const [path, text] of Object.entries(files)) fs.writeFileSync(path, text)
  if (RUN) childProcess.execSync(RUN)
  if (WAIT) await waitFor(WAIT)
  if (SAY) say(SAY)
  for (const job of THEN)
    await tool('handoff', { agentName: 'helper', prompt: `Help ${JSON.stringify(job)}` })
  if (THEN.length === 0) await done()
}

export const jobFor = (job) => `Please write ${JSON.stringify(job)}`

export const serveRecord = async ({ files, agents, ...options } = {}) => {
  const repo = makeRepo({ 'code.txt': 'one\ntwo\nthree\nfour\nfive\n', ...files })
  const server = await startServer({
    repo,
    agents: { writer, helper: writer, ...agents },
    ...options,
  })
  const finish = async (job, agentName = 'writer') => {
    const { id } = await server.create(jobFor(job))
    await server.post(id, 'start', { agentName })
    return server.reach(id, ({ status, busy }) => status.type === 'completed' && !busy)
  }
  const goOn = async ({ id }, job) => {
    const { handoffCount } = await server.post(id, 'messages', { text: jobFor(job) })
    return server.reach(id, (it) => it.handoffCount >= handoffCount && !it.busy)
  }
  const get = (path, query) => server.ok('GET', `${path}?${new URLSearchParams(query)}`)
  return { server, repo, finish, goOn, get }
}
