// A real Gitea and an emulator of GitHub, on loopback.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { cleanEnvironment } from './programs.js'
import { git, makeRepo, tempFolder, until, writeFiles } from './scratch.js'
import { freePort } from './services.js'

const PASSWORD = 'a-password-for-the-tests'

const callerOf = (api, token) => async (method, path, body) => {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const response = await fetch(api + path, { method, headers, body: body && JSON.stringify(body) })
  const text = await response.text()
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
  return text && JSON.parse(text)
}

const giteaSettings = (folder, port, user) => `RUN_USER = ${user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[api]
MAX_RESPONSE_ITEMS = 3
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[indexer]
ISSUE_INDEXER_TYPE = db
`

/** Its pages have three items, so that a few issues need paging. `owner` and `writer` can push, and `visitor` cannot. */
export const startGitea = async () => {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'baton-gitea-')), await freePort()]
  // Gitea refuses to run as root, and another user may be unable to reach the checkout.
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {}
  const user = nobody.uid ? 'nobody' : execFileSync('id', ['-un']).toString().trim()
  const program = join(folder, 'gitea')
  copyFileSync(process.env.GITEA_PATH, program)
  writeFileSync(join(folder, 'app.ini'), giteaSettings(folder, port, user))
  if (nobody.uid)
    for (const name of ['', 'app.ini']) chownSync(join(folder, name), nobody.uid, nobody.gid)
  const options = {
    ...nobody,
    cwd: folder,
    env: { HOME: folder, USER: user, PATH: '/usr/local/bin:/usr/bin:/bin' },
  }
  const place = ['-c', join(folder, 'app.ini'), '-w', folder]
  const run = (...args) => execFileSync(program, [...args, ...place], options)
  run('migrate')
  run(
    'admin',
    'user',
    'create',
    '--admin',
    '--username=owner',
    '--email=owner@localhost.test',
    `--password=${PASSWORD}`,
    '--must-change-password=false',
  )
  const child = spawn(program, ['web', ...place], { ...options, stdio: 'ignore' })
  process.on('exit', () => child.kill('SIGKILL'))
  const site = `http://127.0.0.1:${port}`
  const api = `${site}/api/v1`
  await until(
    () =>
      fetch(`${site}/api/healthz`).then(
        ({ ok }) => ok,
        () => false,
      ),
    'Gitea to answer',
  )

  const newToken = async (name, scopes = ['all']) => {
    const headers = {
      authorization: `Basic ${btoa(`${name}:${PASSWORD}`)}`,
      'content-type': 'application/json',
    }
    const body = JSON.stringify({ name: crypto.randomUUID(), scopes })
    return (
      await (await fetch(`${api}/users/${name}/tokens`, { method: 'POST', headers, body })).json()
    ).sha1
  }
  const tokens = { owner: await newToken('owner') }
  const asOwner = callerOf(api, tokens.owner)
  for (const username of ['writer', 'visitor']) {
    await asOwner('POST', '/admin/users', {
      username,
      email: `${username}@localhost.test`,
      password: PASSWORD,
      must_change_password: false,
    })
    tokens[username] = await newToken(username)
  }

  let count = 0
  /** A repository there, and a checkout of it. `as.writer(method, path)` calls the repository's API. */
  const newRepo = async (files) => {
    const name = `shop${++count}`
    await asOwner('POST', '/user/repos', { name, default_branch: 'main' })
    const as = Object.fromEntries(
      Object.entries(tokens).map(([who, token]) => [
        who,
        callerOf(`${api}/repos/owner/${name}`, token),
      ]),
    )
    await as.owner('PUT', '/collaborators/writer', { permission: 'write' })
    const url = `${site}/owner/${name}.git`
    const signIn = (repo) =>
      git(repo, 'config', 'http.extraHeader', `Authorization: token ${tokens.owner}`)
    const repo = makeRepo(files)
    git(repo, 'remote', 'add', 'origin', url)
    signIn(repo)
    git(repo, 'push', '-q', '-u', 'origin', 'main')
    await until(async () => !(await as.owner('GET', '')).empty)
    /** Someone else commits these files to a branch. */
    const pushElsewhere = (branch, changed) => {
      const clone = tempFolder('clone')
      git(clone, 'clone', '-q', '-b', branch, url, '.')
      signIn(clone)
      git(writeFiles(clone, changed), 'add', '-A')
      git(clone, 'commit', '-q', '-m', 'From elsewhere')
      git(clone, 'push', '-q')
      return git(clone, 'rev-parse', 'HEAD')
    }
    return { repo, as, url, pushElsewhere }
  }

  const close = async () => {
    child.kill('SIGKILL')
    await once(child, 'exit')
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  }
  return { site, tokens, newToken, newRepo, close }
}

/** It has the repository `owner/shop`, and no git. */
export const startGitHubEmulator = async () => {
  const entry = join(process.env.FORGE_MODULES, 'emulate/dist/api.js')
  const { createEmulator } = await import(pathToFileURL(entry).href)
  const logins = ['owner', 'writer', 'visitor']
  const port = await freePort()
  const emulator = await createEmulator({
    service: 'github',
    port,
    hostname: '127.0.0.1',
    seed: {
      tokens: Object.fromEntries(
        logins.map((login) => [`token-of-${login}`, { login, scopes: ['repo'] }]),
      ),
      github: {
        users: logins.map((login) => ({ login })),
        repos: [{ owner: 'owner', name: 'shop', auto_init: true }],
      },
    },
  })
  const api = `http://127.0.0.1:${port}`
  const as = Object.fromEntries(
    logins.map((login) => [login, callerOf(`${api}/repos/owner/shop`, `token-of-${login}`)]),
  )
  await as.owner('PUT', '/collaborators/writer', { permission: 'push' })
  return { api, as, close: () => emulator.close() }
}

export const withToken = (token) => ({ ...cleanEnvironment(), BATON_FORGE_TOKEN: token })

/** Writes the files of the last JSON object in its prompt, or on a follow-up those of the signal `fix`. */
export const fixer = async ({ fs, env, input, done, signal }) => {
  signal('env', JSON.stringify(env))
  const isFollowUp = /news on your pull request|reached \S+ on the forge/.test(input)
  const job = isFollowUp
    ? fs.readFileSync(`${env.SIGNALS}/fix`, 'utf8')
    : ([...input.matchAll(/\{.*\}/g)].at(-1)?.[0] ?? '{}')
  for (const [path, text] of Object.entries(JSON.parse(job))) fs.writeFileSync(path, text)
  await done(isFollowUp ? 'Mended it, @visitor' : 'Done')
}
