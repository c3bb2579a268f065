// The built `baton` command as a child process, and a plain HTTP client for it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { suite } from 'uvu'
import { cleanEnvironment } from './programs.js'
import { makeRepo, read, tempFolder, until, writeFiles } from './scratch.js'

export const builtProgram = fileURLToPath(new URL('../../dist/baton.js', import.meta.url))
const puppet = fileURLToPath(new URL('puppet.mjs', import.meta.url))

const cleanups = []

export const afterTest = (cleanup) => cleanups.push(cleanup)

export const cleanUp = async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup()
}

/** A suite that stops whatever each test has started. */
export const serverSuite = (name) => {
  const test = suite(name)
  test.after.each(cleanUp)
  return test
}

export const spawnBaton = (
  args,
  { env = cleanEnvironment(), cwd = tempFolder(), program = builtProgram } = {},
) => {
  const child = spawn(process.execPath, [program, ...args], { env, cwd })
  const run = { child, stdout: '', stderr: '', code: undefined }
  child.stdout.setEncoding('utf8').on('data', (text) => (run.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (run.stderr += text))
  run.ended = once(child, 'close').then(([code]) => Object.assign(run, { code }))
  run.stop = (signal = 'SIGTERM') => child.kill(signal) && run.ended
  afterTest(run.stop)
  return run
}

export const runBaton = (args, options) => spawnBaton(args, options).ended

export const addressOf = async (run, { BATON_TOKEN } = {}) => {
  await until(() => /#token=\S+\n/.test(run.stdout) || run.code !== undefined)
  const printed = run.stdout.replace('$BATON_TOKEN', BATON_TOKEN)
  const [address, url, token] = /(http:\S+)\/#token=(\S+)/.exec(printed) ?? []
  if (!address) throw new Error(`Baton did not start: ${run.stderr}`)
  return { address, url, token }
}

/** An agent's file. A function is run by puppet.mjs, so it cannot use variables from outside. */
export const agentFile = (name, agent) => {
  if (typeof agent === 'string') return agent
  const fields =
    typeof agent === 'function'
      ? {
          provider: 'command',
          command: ['node', puppet, Buffer.from(`${agent}`).toString('base64')],
        }
      : agent
  const lines = Object.entries({ name, ...fields }).map(
    ([key, it]) => `${key}: ${JSON.stringify(it)}`,
  )
  return `---\n${lines.join('\n')}\n---\nYou are ${name}.\n`
}

const connect = (server) => {
  const send = async (method, path, body, headers = {}) => {
    const isRaw = typeof body === 'string' || body instanceof Uint8Array
    const response = await fetch(`${server.url}/api${path}`, {
      method,
      headers: {
        authorization: `Bearer ${server.token}`,
        'content-type': 'application/json',
        ...headers,
      },
      body: isRaw || body === undefined ? body : JSON.stringify(body),
    })
    const isJson = response.headers.get('content-type')?.includes('json')
    const reply = isJson ? await response.json() : Buffer.from(await response.arrayBuffer())
    return { status: response.status, body: reply, headers: response.headers }
  }
  const ok = async (method, path, body) => {
    const reply = await send(method, path, body)
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(reply.body)}`)
    return reply.body
  }
  const task = (id) => ok('GET', `/tasks/${id}`)
  const all = async (path) => {
    const items = []
    for (let cursor = ''; cursor !== null;) {
      const page = await ok('GET', `${path}${path.includes('?') ? '&' : '?'}limit=1000${cursor}`)
      items.push(...page.items)
      cursor = page.next && `&cursor=${page.next}`
    }
    return items
  }
  const create = (description = 'A task', repo) => ok('POST', '/tasks', { description, repo })
  /** Waits for a status type, a reason for waiting, or a condition on the task. */
  const reach = async (id, wanted) => {
    let last
    const holds = (it) =>
      typeof wanted === 'function'
        ? wanted(it)
        : [it.status.type, it.status.reason].includes(wanted)
    await until(
      async () => {
        last = await task(id)
        if (!holds(last) && last.status.type === 'failed') throw new Error(last.status.message)
        return holds(last)
      },
      () => `${wanted}; the status is ${JSON.stringify(last.status)}. ${server.run.stderr}`,
    )
    return last
  }
  return {
    send,
    ok,
    all,
    task,
    create,
    reach,
    post: (id, action, body = {}) => ok('POST', `/tasks/${id}/${action}`, body),
    history: (id) => all(`/tasks/${id}/history`),
    activity: (id, query = '') => all(`/tasks/${id}/activity${query}`),
    start: async (agentName, body = {}) => {
      const { id } = await create()
      await ok('POST', `/tasks/${id}/start`, { agentName, ...body })
      return id
    },
  }
}

/** Serves a new data folder. `signals` is a folder through which a test and its agents talk. */
export const startServer = async ({
  agents = {},
  repo = makeRepo(),
  args = [],
  env = cleanEnvironment(),
  program = builtProgram,
  dataDir = tempFolder('data é'),
  signals = tempFolder('signals'),
} = {}) => {
  const files = Object.entries(agents).map(([name, agent]) => [
    `${name}.md`,
    agentFile(name, agent),
  ])
  writeFiles(join(dataDir, 'agents'), Object.fromEntries(files))
  const server = { dataDir, repo, signals, env: { ...env, SIGNALS: signals } }
  server.boot = async () => {
    const port = server.url ? new URL(server.url).port : '0'
    const flags = [
      '--port',
      port,
      '--no-open',
      '--data-dir',
      dataDir,
      ...(repo ? ['--repo', repo] : []),
    ]
    server.run = spawnBaton(['serve', ...flags, ...args], { env: server.env, program })
    Object.assign(server, await addressOf(server.run, server.env))
  }
  server.restart = async (signal) => {
    await server.run.stop(signal)
    await server.boot()
  }
  server.signal = (name) => writeFiles(signals, { [name]: '' })
  await server.boot()
  return Object.assign(server, connect(server))
}

/** Waits for an agent's signal, and gives its text. */
export const signalled = async ({ signals }, name) => {
  await until(() => existsSync(join(signals, name)), `the signal ${name}`)
  return read(signals, name)
}
