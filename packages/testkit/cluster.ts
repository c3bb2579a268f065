// Servers and workers that share nothing but a database, a queue and a repository's URL.
import { cleanEnvironment } from './programs.js'
import { git, makeRepo, tempFolder, until } from './scratch.js'
import { afterTest, agentFile, spawnBaton, startServer } from './server.js'
import { startPostgres, startTemporal } from './services.js'

const commonEnv = { BATON_TOKEN: 'a-token-for-the-tests', NODE_PATH: process.env.CLUSTER_MODULES }

/** `agents` and `files` are committed to the repository. `reach` gives the flags for Temporal. */
export const startCluster = async ({
  agents = {},
  files = {},
  servers = 2,
  withTemporal = true,
  args = [],
  reach = async (address) => ['--temporal-address', address],
} = {}) => {
  const [postgres, temporal] = await Promise.all([startPostgres(), withTemporal && startTemporal()])
  afterTest(() => Promise.all([postgres.close(), temporal && temporal.close()]))
  const agentFiles = Object.entries(agents).map(([name, agent]) => [
    `.baton/agents/${name}.md`,
    agentFile(name, agent),
  ])
  const origin = tempFolder('origin')
  git(
    origin,
    'clone',
    '-q',
    '--bare',
    makeRepo({ 'README.md': '# Sample\n', ...Object.fromEntries(agentFiles), ...files }),
    '.',
  )
  const signals = tempFolder('signals')
  const databaseUrl = await postgres.newDatabase()
  const queue = temporal ? await reach(temporal.address) : []
  const all = await Promise.all(
    Array.from({ length: servers }, () =>
      startServer({
        repo: `file://${origin}`,
        signals,
        args: [...queue, ...args],
        env: { ...cleanEnvironment(), ...commonEnv, BATON_DATABASE_URL: databaseUrl },
      }),
    ),
  )
  const addWorker = async (
    name,
    flags = [],
    env = cleanEnvironment(),
    urls = all.map(({ url }) => url),
  ) => {
    const dataDir = tempFolder(name)
    const run = spawnBaton(
      [
        'worker',
        '--name',
        name,
        '--data-dir',
        dataDir,
        ...queue,
        '--drain-seconds',
        '1',
        ...flags,
        '--server',
        ...urls,
      ],
      {
        env: { ...env, ...commonEnv, SIGNALS: signals, WORKER: name },
      },
    )
    afterTest(() => run.child.kill('SIGCONT'))
    await until(() => run.stdout.includes('is taking turns') || run.code !== undefined)
    if (run.code !== undefined) throw new Error(run.stderr)
    return { ...run, run, name, dataDir }
  }
  return { postgres, temporal, origin, signals, databaseUrl, servers: all, addWorker }
}
