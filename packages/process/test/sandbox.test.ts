import { once } from 'node:events'
import { chmodSync, readdirSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  findSandboxProblem,
  hostMatches,
  isHostPattern,
  RELAY_URL,
  withProgram,
} from '../src/index.js'

for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name]

const servers = []
test.after.each(() => servers.splice(0).forEach((it) => it.close().closeAllConnections()))

/** Answers with the address that it was asked for. */
const echo = (request, response) => response.end(`got ${request.url}`)

const listen = async (address = { host: '127.0.0.1', port: 0 }) => {
  const server = createServer(echo)
  servers.push(server)
  await once(server.listen(address), 'listening')
  return server.address().port
}

/** Runs a function in a sandbox, and gives what it returns. `get` takes the options of `http.get`. */
const inside = async (code, input, { env, ...sandbox } = {}) => {
  const cwd = tempFolder()
  const script = `const get = (options) => new Promise((end) => http.get(options, async (reply) =>
    end(reply.statusCode + ' ' + (await reply.toArray()).join(''))).on('error', ({ code }) => end(code)))
    const __name = (fn) => fn
    Promise.resolve((${code})(get, ${JSON.stringify(input)})).then((it) => console.log(JSON.stringify(it)))`
  const options = {
    argv: [process.execPath, '-e', script],
    cwd,
    recordsFolder: tempFolder(),
    env: { PATH: process.env.PATH, ...env },
    signal: new AbortController().signal,
    sandbox: {
      ...{ variables: [], hosts: [], mayReach: async () => false, ...sandbox },
      mounts: [{ type: 'write', path: cwd }, ...(sandbox.mounts ?? [])],
    },
  }
  let printed = ''
  const { right } = await withProgram(options, (it) => it.read((line) => (printed += line)))
  assert.is(right.exit.code, 0, right.stderrTail)
  return JSON.parse(printed)
}

test('a host matches only itself, on the same port', () => {
  const cases = [
    ['example.test', 'Example.test:443', true],
    ['example.test', 'example.test:22', false],
    ['example.test', 'a.example.test', false],
    ['*.example.test', 'a.b.example.test', true],
    ['*.example.test', 'anexample.test', false],
    ['localhost:3000', '127.0.0.1:3000', true],
    ['localhost:3000', '127.0.0.1:3001', false],
  ]
  for (const [pattern, host, expected] of cases)
    assert.is(hostMatches(pattern, host), expected, host)
})

test('a host has no port that cannot exist', () =>
  assert.equal(['a.test', 'localhost:65535', 'localhost:65536'].map(isHostPattern), [
    true,
    true,
    false,
  ]))

test('only the allowed local port is there, and the relay leads to one path of its server', async () => {
  const [allowed, other, relayed] = [await listen(), await listen(), await listen()]
  const replies = await inside(
    (get, urls) => Promise.all(urls.map((url) => get(url))),
    [
      ...[allowed, other, relayed].map((port) => `http://127.0.0.1:${port}/a`),
      RELAY_URL.replace('/mcp', '/api/tasks'),
    ],
    {
      hosts: [`localhost:${allowed}`],
      relay: { url: `http://127.0.0.1:${relayed}/mcp`, answer: echo },
    },
  )
  assert.equal(replies, ['200 got /a', 'ECONNREFUSED', 'ECONNREFUSED', '200 got /mcp'])
})

test("the proxy passes an allowed host on through the user's own proxy, and refuses the rest", async () => {
  const [upstream, local, asked] = [await listen(), await listen(), []]
  process.env.HTTP_PROXY = `http://127.0.0.1:${upstream}`
  const [allowed, later, ...refused] = await inside(
    (get, urls) => {
      const { hostname: host, port } = new URL(process.env.HTTP_PROXY)
      return Promise.all(urls.map((path) => get({ host, port, path })))
    },
    [
      'http://allowed.test/a',
      'http://later.test/',
      'http://other.test/',
      `http://127.0.0.1:${local}/`,
    ],
    {
      hosts: ['allowed.test'],
      mayReach: async (host) => (asked.push(host), host === 'later.test'),
    },
  ).finally(() => delete process.env.HTTP_PROXY)
  assert.equal([allowed, later], ['200 got http://allowed.test/a', '200 got http://later.test/'])
  for (const reply of refused) assert.match(reply, /^403 Baton's sandbox does not allow/)
  assert.equal(asked.sort(), [`127.0.0.1:${local}`, 'later.test', 'other.test'])
})

test('a socket cannot be reached, even in a folder that can be read', async () => {
  const [hidden, readable] = [tempFolder(), tempFolder()]
  const paths = [join(hidden, 's'), join(readable, 's'), `\0baton-test-${process.pid}`]
  for (const path of paths) await listen({ path })
  const replies = await inside(
    (get, all) => Promise.all(all.map((socketPath) => get({ socketPath }))),
    paths,
    { mounts: [{ type: 'read', path: readable }] },
  )
  assert.equal(replies, ['ENOENT', 'ECONNREFUSED', 'ECONNREFUSED'])
})

test("of the home folder it has the installed tools, and of the user's variables the named ones", async () => {
  const home = writeFiles(tempFolder(), {
    '.ssh/key': 'heron',
    '.tool/credentials': 'heron',
    '.tool/bin/greet': '#!/bin/sh\ncat "$HOME/.tool/lib/words"',
    '.tool/lib/words': 'Hello',
  })
  chmodSync(join(home, '.tool/bin/greet'), 0o755)
  const env = { HOME: home, PATH: `${home}/.tool/bin:${process.env.PATH}`, KEY: 'a', APP_ID: 'b' }
  const seen = await inside(
    () => {
      const sh = (line) =>
        `${process.getBuiltinModule('child_process').spawnSync('sh', ['-c', line]).stdout}`
      const lines = ['greet', 'cat ~/.ssh/key ~/.tool/credentials', 'printf %s "$KEY$APP_ID"']
      return [...lines, 'touch ~/new ~/.tool/bin/new', 'grep -l KEY= /proc/*/environ'].map(sh)
    },
    null,
    { env, variables: ['APP_*'] },
  )
  assert.equal(seen, ['Hello', '', 'b', '', ''])
  assert.equal(
    [readdirSync(home), readdirSync(join(home, '.tool/bin'))],
    [['.ssh', '.tool'], ['greet']],
  )
})

test('a link in a writable folder does not bring what it leads to into the sandbox', async () => {
  const [own, secret] = [tempFolder(), writeFiles(tempFolder(), { key: 'heron' })]
  symlinkSync(secret, join(own, 'tools'))
  const mounts = [
    { type: 'write', path: own },
    { type: 'read', path: join(own, 'tools') },
  ]
  const exists = (_, path) => process.getBuiltinModule('fs').existsSync(path)
  assert.is(await inside(exists, join(own, 'tools/key'), { mounts }), false)
})

test('the check tries a sandbox for real, and names the remedy', async () => {
  assert.is(await findSandboxProblem({ PATH: process.env.PATH }), null)
  assert.match(await findSandboxProblem({ PATH: tempFolder() }), 'apt install bubblewrap')
  const bin = writeFiles(tempFolder(), { bwrap: '#!/bin/sh\necho No permission >&2; exit 1' })
  chmodSync(join(bin, 'bwrap'), 0o755)
  assert.match(await findSandboxProblem({ PATH: bin }), /No permission.*user namespaces/)
})

test.run()
