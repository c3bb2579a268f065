import { join } from 'node:path'
import { tempFolder, writeFiles } from '@baton/testkit/scratch'

const prelude = `import * as fs from 'node:fs'
const __name = (fn) => fn
const args = process.argv.slice(2)
const flag = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : null)
const write = (text) => fs.writeSync(1, text)
const waitFor = async (name) => {
  while (!fs.existsSync(process.env.SIGNALS + '/' + name)) await new Promise((go) => setTimeout(go, 20))
}
const emit = (event_type, fields) => write(JSON.stringify({ event_type, ...fields }) + '\\n')
const tools = { args, flag, write, waitFor, emit, prompt: args[0].slice('--prompt='.length) }`

/** An event-stream agent that runs a function, which can close over nothing. */
export const streamAgent = (run) => {
  const folder = writeFiles(tempFolder(), { 'program.mjs': `${prelude}\nawait (${run})(tools)\n` })
  return { provider: 'event-stream', command: ['node', join(folder, 'program.mjs')] }
}
