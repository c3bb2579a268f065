// A `command` agent that runs a function from a test. Its argument is that function, in base64.
import * as childProcess from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

const { env } = process

const rpc = async (method, params) => {
  const response = await fetch(env.BATON_MCP_URL, {
    method: 'POST',
    headers: { authorization: `Bearer ${env.BATON_MCP_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  })
  return (await response.json()).result
}

const tool = async (name, input = {}) => {
  const { isError, content } = await rpc('tools/call', { name, arguments: input })
  return { isError, text: content[0].text }
}

const bytes = await buffer(process.stdin)
const source = Buffer.from(process.argv[2], 'base64').toString()

// The test's compiler wraps named functions in `__name`.
await new Function('__name', `return ${source}`)((fn) => fn)({
  fs,
  childProcess,
  env,
  bytes,
  rpc,
  tool,
  input: bytes.toString(),
  turn: Number(env.BATON_TURN),
  say: (text) => process.stdout.write(text),
  done: (summary = 'Done') => tool('report_completion', { status: 'complete', summary }),
  handOff: (agentName, prompt = 'Do it') => tool('handoff', { agentName, prompt }),
  signal: (name, text = '') => {
    fs.writeFileSync(join(env.SIGNALS, `.${name}`), text)
    fs.renameSync(join(env.SIGNALS, `.${name}`), join(env.SIGNALS, name))
  },
  waitFor: async (name) => {
    while (!fs.existsSync(join(env.SIGNALS, name))) await sleep(20)
  },
})
