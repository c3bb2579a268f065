import { join } from 'node:path'
import { writeFiles } from './scratch.js'

const prelude = `import * as fs from 'node:fs'
import * as sdk from 'baton-orchestrator/workflow'
const __name = <A,>(fn: A): A => fn
const signals = process.env.SIGNALS + '/'
const tools = {
  ...sdk,
  fs,
  signal: (name: string, text = '') => fs.appendFileSync(signals + name, text),
  isSet: (name: string) => fs.existsSync(signals + name),
  waitFor: async (name: string) => {
    while (!fs.existsSync(signals + name)) await new Promise((go) => setTimeout(go, 20))
  },
}`

/** Saves the source of `define` as a workflow file, so it cannot use variables from outside. */
export const addWorkflow = ({ repo }, name, define) =>
  writeFiles(join(repo, '.baton/workflows'), {
    [`${name}.ts`]: `${prelude}\nexport default sdk.defineWorkflow({ name: '${name}', initialState: {}, ...(${define})(tools) })\n`,
  })

export const startWorkflow = async (server, workflow, body = {}) => {
  const { id } = await server.create()
  await server.post(id, 'start', { workflow, ...body })
  return id
}

export const phasesOf = (server, id) => server.all(`/tasks/${id}/phases`)
