// A real PostgreSQL and a real Temporal, on loopback, each in a folder of its own.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, mkdtempSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { tempFolder, until } from './scratch.js'

const { POSTGRES_BIN, TEMPORAL_PATH, CLUSTER_MODULES } = process.env

export const optional = createRequire(join(CLUSTER_MODULES, 'x'))

export const freePort = async () => {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await new Promise((resolve) => server.close(resolve))
  return port
}

/** A program that can be stopped and started again. `isReady` may reject. */
const service = async (program, args, options, isReady) => {
  let child
  const start = async () => {
    child = spawn(program, args, { stdio: 'ignore', ...options })
    const end = () => child.kill('SIGINT')
    process.on('exit', end)
    child.once('exit', () => process.off('exit', end))
    await until(() => isReady().catch(() => false), `${program} to answer`)
  }
  const stop = async (signal) =>
    void (child.exitCode === null && child.kill(signal) && (await once(child, 'exit')))
  await start()
  return { start, stop, pid: () => child.pid }
}

export const connectTo = async (connectionString) => {
  const client = new (optional('pg').Client)({ connectionString }).on('error', () => {})
  await client.connect()
  return client
}

export const startPostgres = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'baton-postgres-'))
  // PostgreSQL refuses to run as root.
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {}
  if (nobody.uid) chownSync(folder, nobody.uid, nobody.gid)
  const options = { ...nobody, cwd: folder, env: {} }
  execFileSync(
    join(POSTGRES_BIN, 'initdb'),
    ['-D', folder, '-U', 'baton', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
    options,
  )
  const port = await freePort()
  const urlOf = (name) => `postgres://baton@127.0.0.1:${port}/${name}`
  const run = async (sql) => {
    const client = await connectTo(urlOf('postgres'))
    return client.query(sql).finally(() => client.end())
  }
  const args = ['-D', folder, '-p', String(port), '-h', '127.0.0.1', '-k', '']
  const { start, stop, pid } = await service(join(POSTGRES_BIN, 'postgres'), args, options, () =>
    run('SELECT 1'),
  )
  let databases = 0
  return {
    port,
    pid,
    start,
    /** With no clean shutdown, so that the next start recovers from its log. */
    crash: () => stop('SIGQUIT'),
    newDatabase: async (name = `d${++databases}`) => (
      await run(`CREATE DATABASE ${name}`),
      urlOf(name)
    ),
    close: () => stop('SIGINT').then(() => rmSync(folder, { recursive: true })),
  }
}

export const startTemporal = async () => {
  const folder = tempFolder()
  const port = await freePort()
  const address = `127.0.0.1:${port}`
  const connection = optional('@temporalio/client').Connection.lazy({
    address,
    interceptors: [],
    channelArgs: { 'grpc.max_reconnect_backoff_ms': 200 },
  })
  const args = [
    'server',
    'start-dev',
    '--headless',
    '--ip',
    '127.0.0.1',
    '--port',
    String(port),
    '--db-filename',
    join(folder, 'temporal.db'),
    ...['--sqlite-pragma', 'journal_mode=WAL'],
  ]
  const env = { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: '1' }
  const { start, stop, pid } = await service(TEMPORAL_PATH, args, { env }, () =>
    connection.workflowService.describeNamespace({ namespace: 'default' }),
  )
  return {
    address,
    pid,
    connection,
    start,
    crash: () => stop('SIGKILL'),
    close: () => connection.close().then(() => stop('SIGKILL')),
  }
}
