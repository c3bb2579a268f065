// A task's sandbox, against made-up files and servers.
import { once } from 'node:events'
import { existsSync, readdirSync, readlinkSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { button, lookAt, pageAt, showsStatus } from '@baton/testkit/browser'
import { cleanEnvironment } from '@baton/testkit/programs'
import { git, makeRepo, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { afterTest, runBaton, serverSuite, signalled, startServer } from '@baton/testkit/server'
import { addWorkflow, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('the sandbox')

const listen = async () => {
  const server = createServer((request, response) => response.end(`got ${request.url}`))
  afterTest(() => server.close().closeAllConnections())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return `127.0.0.1:${server.address().port}`
}

/** Runs its prompt in a shell, and says what that printed. */
const shell = async ({ childProcess, input, say, done }) => {
  const script = /```\n(.*?)\n```/s.exec(input)[1]
  say(childProcess.spawnSync('sh', ['-c', script]).stdout)
  await done()
}

const asPrompt = (script) => `Run:\n\`\`\`\n${script}\n\`\`\``

/** Prints the reply to an address, through the proxy if there is a second argument. */
const GET = `const [, , url, viaProxy] = process.argv, { hostname, port } = new URL(process.env.HTTP_PROXY)
require('http').get(viaProxy ? { hostname, port, path: url } : url, (reply) =>
  reply.on('data', (text) => console.log(reply.statusCode === 200 ? '' + text : '' + reply.statusCode)))
  .on('error', ({ code }) => console.log(code))`

const serve = async ({ sandbox, config, agents, env } = {}) => {
  const signals = tempFolder('signals')
  const settings = { ...config, sandbox: { env: ['SIGNALS'], writable: [signals], ...sandbox } }
  const repo = makeRepo({ 'get.cjs': GET, '.baton/config.json': JSON.stringify(settings) })
  const server = await startServer({
    ...{ repo, signals, agents: { shell, ...agents } },
    env: { ...cleanEnvironment(), ...env },
  })
  const runScript = async (script, access = { sandbox: true }) =>
    server.reach(await server.start('shell', { prompt: asPrompt(script), ...access }), 'completed')
  return Object.assign(server, { runScript })
}

const linesOf = ({ agentChain }) => agentChain.at(-1).output.trim().split('\n')

test('an agent and the setup reach what was allowed, and none of the rest', async () => {
  const [allowed, other] = [await listen(), await listen()]
  const readable = writeFiles(tempFolder(), { notes: 'shared\n' })
  const server = await serve({
    sandbox: { hosts: [allowed], readable: [readable] },
    config: { setup: 'cat ~/.ssh/key > setup.txt; true' },
    env: { DEPLOY_KEY: 'private' },
  })
  const { repo, dataDir, env } = server
  writeFiles(env.HOME, { '.ssh/key': 'private\n' })
  writeFiles(repo, { '.env': 'private\n' })
  const unconfined = await server.runScript('echo private > mine.txt', { unattended: true })
  assert.is(read(unconfined.worktree, 'setup.txt'), 'private\n')

  const secrets = [`${dataDir}/token`, `${unconfined.worktree}/mine.txt`, `${repo}/.env`]
  const guarded = [repo, dataDir, `${dataDir}/agents`, unconfined.worktree, readable, env.HOME]
  const task = await server.runScript(
    [
      `cat setup.txt ~/.ssh/key '${secrets.join("' '")}' ${readable}/notes`,
      'echo "key=$DEPLOY_KEY"',
      `for folder in '${guarded.join("' '")}'; do touch "$folder/planted"; done`,
      ...[`http://${allowed}/a`, `http://${other}/`, `${server.url}/api/health`].map(
        (url) => `node get.cjs ${url}`,
      ),
      `node get.cjs ${server.url}/api/health proxy`,
    ].join('\n'),
  )
  assert.equal(linesOf(task), ['shared', 'key=', 'got /a', 'ECONNREFUSED', 'ECONNREFUSED', '403'])
  assert.equal(
    guarded.filter((folder) => existsSync(join(folder, 'planted'))),
    [],
  )
})

test('the page starts on Sandbox, and a refused host is allowed from the activity', async () => {
  const fetcher = async ({ childProcess, say, signal, waitFor, done }) => {
    const get = () => childProcess.execSync('node get.cjs http://registry.test/left-pad proxy')
    say(get())
    signal('refused')
    await waitFor('allowed')
    say(get())
    await done()
  }
  // The user's own proxy stands in for the web.
  const env = { HTTP_PROXY: `http://${await listen()}` }
  const server = await serve({ agents: { fetcher }, env })
  const { id } = await server.create()
  const page = await pageAt(server, `/tasks/${id}`)
  await page.getByRole('radio', { name: 'Sandbox', checked: true }).waitFor()
  await page.getByRole('combobox', { name: /Agent/ }).first().selectOption('fetcher')
  await lookAt(page, 'sandbox-start')
  await button(page, 'Start').click()
  await signalled(server, 'refused')
  await page.getByText('The sandbox refused a connection to registry.test.').waitFor()
  await lookAt(page, 'sandbox-refused')
  await button(page, 'Allow in this repository').click()
  await page.getByText('Now allowed.').waitFor()
  server.signal('allowed')
  await showsStatus(page, 'completed')
  assert.equal(linesOf(await server.task(id)), ['403', 'got http://registry.test/left-pad'])
  await page.reload()
  await page.getByText('Now allowed.').waitFor()
  assert.is(await page.getByRole('combobox', { name: 'Permissions' }).inputValue(), 'sandbox')
  assert.equal(
    (await server.ok('GET', '/rules')).items.map(({ rule, uses }) => [rule, uses]),
    [['WebFetch(domain:registry.test)', 1]],
  )
  assert.equal(page.faults, [])
})

test('a workflow runs in it, with its parallel agents', async () => {
  const server = await serve()
  writeFiles(server.env.HOME, { key: 'private' })
  const prompts = ['left', 'right'].map((it) => asPrompt(`cat ~/key > ${it}.txt; git add -A`))
  addWorkflow(
    server,
    'fan',
    `({ agentNode, toolNode, fs }) => ({
    parallel: true,
    nodes: [
      toolNode({ id: 'start', execute: ({ cwd }) =>
        void fs.writeFileSync(cwd + '/start.txt', String(fs.existsSync(process.env.HOME + '/key'))) }),
      ...${JSON.stringify(prompts)}.map((prompt, at) => agentNode({ id: 'a' + at, agent: 'shell', prompt })),
      toolNode({ id: 'end', execute: ({ cwd }) =>
        void fs.writeFileSync(cwd + '/end.txt', fs.readdirSync(cwd).filter((it) => it.endsWith('.txt')).join()) }),
    ],
    edges: ['a0', 'a1'].flatMap((id) => [{ from: 'start', to: id }, { from: id, to: 'end' }]),
  })`,
  )
  const id = await startWorkflow(server, 'fan', { sandbox: true })
  const { worktree } = await server.reach(id, 'completed')
  assert.equal(
    ['start', 'left', 'right', 'end'].map((name) => read(worktree, `${name}.txt`)),
    ['false', '', '', 'left.txt,right.txt,start.txt'],
  )
  await server.post(id, 'merge')
  assert.ok(existsSync(join(server.repo, 'end.txt')))
  await server.ok('DELETE', `/tasks/${id}`)
  await until(() => readdirSync(join(server.dataDir, 'worktrees')).length === 0)
})

test('a commit made in it outlasts kill -9, and the turn goes on confined', async () => {
  const survivor = async ({ childProcess, fs, env, signal, waitFor, say, done }) => {
    if (!fs.existsSync('a.txt')) {
      fs.writeFileSync('a.txt', 'a')
      childProcess.execSync('git add -A; git -c user.name=A -c user.email=a@b commit -qm Inside')
      signal('committed')
      await waitFor('never')
    }
    say(`${childProcess.execSync('git log -1 --format=%s')}${fs.existsSync(`${env.HOME}/key`)}`)
    await done()
  }
  const server = await serve({ agents: { survivor } })
  writeFiles(server.env.HOME, { key: 'private' })
  const id = await server.start('survivor', { sandbox: true })
  await signalled(server, 'committed')
  const change = await server.send('PUT', `/tasks/${id}/access`, { sandbox: false })
  assert.is(change.status, 409)
  await server.restart('SIGKILL')
  const task = await server.reach(id, 'completed')
  assert.equal(linesOf(task), ['Inside', 'false'])
  assert.is(git(server.repo, 'log', '-1', '--format=%s', task.branch), 'Inside')
})

const programsIn = (folder, name) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return (
        readlinkSync(`/proc/${pid}/cwd`) === folder && read('/proc', `${pid}/comm`) === `${name}\n`
      )
    } catch {
      return false
    }
  })

/** `hold` starts a task whose first snapshot lasts until `release`, with its sandbox waiting. */
const serveSlowSnapshots = async (options) => {
  const setup = "echo '*.slow filter=slow' > .gitattributes; echo 1 > a.slow"
  const server = await serve({ ...options, config: { setup } })
  git(server.repo, 'config', 'filter.slow.clean', 'while [ ! -e go ]; do sleep 0.1; done; cat')
  const hold = async (script) => {
    const id = await server.start('shell', { prompt: asPrompt(script), sandbox: true })
    const worktree = await until(async () => (await server.task(id)).worktree)
    await until(() => programsIn(worktree, 'sleep').length > 0)
    const bridge = await until(() => programsIn(worktree, 'baton-bridge')[0])
    const isBridgeGone = () => !programsIn(worktree, 'baton-bridge').includes(bridge)
    return { id, worktree, isBridgeGone, release: () => writeFiles(worktree, { go: '' }) }
  }
  return Object.assign(server, { hold })
}

test('it opens during the first snapshot, runs nothing until then, and goes with a cancel or kill -9', async () => {
  const server = await serveSlowSnapshots()
  const cancelled = await server.hold('touch ran')
  await server.post(cancelled.id, 'cancel')
  await until(cancelled.isBridgeGone)
  await until(() => readdirSync(join(server.dataDir, 'turns')).length === 0)
  assert.not(existsSync(join(cancelled.worktree, 'ran')))
  cancelled.release()

  const { id, isBridgeGone, release } = await server.hold('echo ran')
  await server.restart('SIGKILL')
  await until(isBridgeGone)
  release()
  assert.equal(linesOf(await server.reach(id, 'completed')), ['ran'])
})

test('a commit by hand, or a withdrawn variable, counts even if the sandbox was already waiting', async () => {
  const server = await serveSlowSnapshots({
    sandbox: { env: ['SIGNALS', 'KEY'] },
    env: { KEY: 'private' },
  })
  const committing = await server.hold(
    'git -c user.name=A -c user.email=a@b commit -q --allow-empty -m Inside; echo $KEY',
  )
  git(committing.worktree, 'commit', '--allow-empty', '-m', 'By hand')
  committing.release()
  const task = await server.reach(committing.id, 'completed')
  assert.equal(linesOf(task), ['private'])
  assert.is(git(server.repo, 'log', '--format=%s', task.branch), 'Inside\nBy hand\nBegin')

  const { id, release } = await server.hold('echo "key=$KEY"')
  writeFiles(server.repo, {
    '.baton/config.json': read(server.repo, '.baton/config.json').replace(',"KEY"', ''),
  })
  release()
  assert.equal(linesOf(await server.reach(id, 'completed')), ['key='])
})

test('a repository can demand it, and where it cannot be set up nothing runs', async () => {
  const server = await serve({ sandbox: { always: true } })
  const { env, repo, dataDir } = server
  const first = await server.runScript('echo ran', {})
  assert.is(first.sandbox, true)
  const { id } = await server.create()
  const start = (body) => server.send('POST', `/tasks/${id}/start`, { agentName: 'shell', ...body })
  assert.match((await start({ sandbox: false, unattended: true })).body.detail, '"always"')
  const doctor = async () =>
    (await runBaton(['doctor', '--data-dir', dataDir], { env, cwd: repo })).stdout
  assert.match(await doctor(), /^ok +Sandbox/m)

  rmSync(join(env.PATH, 'bwrap'))
  const refused = await start({ sandbox: true })
  assert.equal([refused.status, (await server.task(id)).status.type], [422, 'pending'])
  assert.match(refused.body.detail, 'apt install bubblewrap')
  assert.match(await doctor(), /Sandbox.*apt install bubblewrap/s)
  const text = asPrompt('touch unconfined')
  const later = await server.send('POST', `/tasks/${first.id}/messages`, { text })
  assert.equal([later.status, existsSync(join(first.worktree, 'unconfined'))], [422, false])
})

test.run()
