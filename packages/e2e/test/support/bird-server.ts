// An MCP server of the user's own, for a repository's settings to name.
import { call } from '@baton/testkit/model'

/** Its source. It leaves `birds-ran.txt` in its folder, and has one tool, `spot`. */
export const birdServer = `require('fs').writeFileSync('birds-ran.txt', '')
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'birds', version: '1' },
    },
    'tools/list': { tools: [{ name: 'spot', inputSchema: { type: 'object', properties: {} } }] },
    'tools/call': { content: [{ type: 'text', text: 'It is a bittern.' }] },
  }[method]
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }))
})
`

/** The reply that calls its tool, by whatever name this program gives it. */
export const spotBird = ({ tools }) =>
  call(tools.find((name) => name.endsWith('spot')) ?? 'spot', {})()
