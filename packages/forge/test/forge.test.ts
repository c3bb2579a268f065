// What neither Gitea nor the emulator does by itself, against a stub on loopback.
import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { findAddress, issueNumberIn, parseRemote } from '../src/address.js'
import { createForgeFinder } from '../src/find.js'

const TOKEN = 'a-secret-token'
const { signal } = new AbortController()
const servers = []
test.after.each(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()))

/** `answer` gives a body, or a status, headers and a body. */
const stub = async (answer) => {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request)
    const given = answer(request.url.replace(/.*\/repos\/o\/r/, ''), request, requests.length)
    const { status = 200, headers, body } = given.status ? given : { body: given }
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body))
  })
  servers.push(server.listen(0, '127.0.0.1'))
  await once(server, 'listening')
  return { api: `http://127.0.0.1:${server.address().port}`, requests }
}

const requestFor = ({ api }, kind = 'github', isTrusted = true) => ({
  settings: { kind, api, repo: 'o/r' },
  remoteUrl: null,
  isTrusted,
})
const forgeAt = async (host, kind) =>
  (await createForgeFinder({ BATON_FORGE_TOKEN: TOKEN })(requestFor(host, kind), signal)()).right
const issue = (number) => ({ number, html_url: 'u', title: 't', body: null, user: null })

test('a remote in any of its forms gives the site and the repository', async () => {
  const forms = [
    'git@github.com:o/r.git',
    'ssh://git@ssh.github.com:443/o/r',
    'https://me:pw@GitHub.com/o/r.git/',
    'github.com:/o/r',
  ]
  for (const remote of forms)
    assert.equal(await findAddress({}, remote, signal), {
      kind: 'github',
      api: 'https://api.github.com',
      repo: 'o/r',
    })
  assert.equal(parseRemote('http://host.test:3000/git/o/r.git'), {
    site: 'http://host.test:3000/git',
    repo: 'o/r',
  })
  for (const remote of ['/srv/o/r.git', '../o/r', 'file:///o/r', 'https://host.test/r'])
    assert.is(parseRemote(remote), null)
  const numbers = [
    'https://github.com/O/R/issues/12#issuecomment-3',
    'https://github.com/o/other/issues/12',
    'https://host.test/o/r/issues/12',
  ]
  assert.equal(
    numbers.map((url) => issueNumberIn({ api: 'https://api.github.com', repo: 'o/r' }, url)),
    [12, null, null],
  )
})

test('an unchanged reply is asked for by its ETag, on every page, and no link leads elsewhere', async () => {
  const other = await stub(() => [])
  const host = await stub((path, { headers }) => {
    if (headers['if-none-match']) return { status: 304, body: '' }
    const link = path.includes('page=2') ? '' : `<${other.api}/x?page=2>; rel="next"`
    return { status: 200, headers: { etag: '"e"', link }, body: [issue(link ? 1 : 2)] }
  })
  const forge = await forgeAt(host)
  for (let time = 0; time < 2; time++)
    assert.equal(
      (await forge.listIssues()()).right.map(({ number }) => number),
      [1, 2],
    )
  assert.equal(
    [host.requests.map(({ headers }) => headers['if-none-match']), other.requests],
    [[undefined, undefined, '"e"', '"e"'], []],
  )
})

test('it tries again after a short wait that it is told of, and sends nothing during a long one', async () => {
  const reset = String(Math.ceil(Date.now() / 1000) + 3600)
  const replies = [
    { status: 429, headers: { 'retry-after': '0' }, body: {} },
    issue(1),
    {
      status: 403,
      headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset },
      body: {},
    },
  ]
  const host = await stub(() => replies.shift())
  const forge = await forgeAt(host)
  assert.is((await forge.readIssue(1)()).right.number, 1)
  for (let time = 0; time < 2; time++)
    assert.match(
      (await forge.readIssue(1)()).left.detail,
      `wait until ${new Date(reset * 1000).toISOString()}`,
    )
  assert.is(host.requests.length, 3)
})

test("a job's log comes from another host without the token, and statuses count as checks", async () => {
  const logs = await stub(() => `${'early\n'.repeat(5000)}token ${TOKEN}\nthe end`)
  const host = await stub((path) => {
    if (path === '/actions/jobs/5/logs')
      return { status: 302, headers: { location: logs.api }, body: '' }
    if (path.includes('/status')) return { statuses: [{ context: 'deploy', state: 'pending' }] }
    return {
      check_runs: [
        { id: 5, name: 'test', conclusion: 'failure', app: { slug: 'github-actions' } },
        { id: 6, name: 'lint', conclusion: 'skipped' },
      ],
    }
  })
  const checks = (await (await forgeAt(host)).listChecks('abc')()).right
  assert.equal(
    checks.map(({ name, state }) => `${name} ${state}`),
    ['test failed', 'lint passed', 'deploy pending'],
  )
  const log = (await checks[0].readLog()).right
  assert.ok(log.length <= 6000 && log.endsWith('token ***\nthe end'))
  assert.equal(
    [host.requests[0].headers.authorization, logs.requests[0].headers.authorization],
    [`Bearer ${TOKEN}`, undefined],
  )
})

test("a job of Gitea's Actions is found by its commit and its name", async () => {
  const status = {
    context: 'CI / test (push)',
    status: 'failure',
    target_url: '/o/r/actions/runs/3/jobs/0',
  }
  const jobs = [
    { id: 1, name: 'test', head_sha: 'old' },
    { id: 2, name: 'test', head_sha: 'abc' },
  ]
  const host = await stub((path) =>
    path.includes('/logs') ? path : path.includes('/jobs') ? { jobs } : { statuses: [status] },
  )
  const [check] = (await (await forgeAt(host, 'gitea')).listChecks('abc')()).right
  assert.is((await check.readLog()).right, '/actions/jobs/2/logs')
})

test('the token is for one host, which an untrusted repository cannot name', async () => {
  const [first, second] = [await stub(() => []), await stub(() => [])]
  const refusalBy =
    (find) =>
    async (...request) =>
      (await find(requestFor(...request), signal)()).left?.detail
  const refusal = refusalBy(createForgeFinder({ BATON_FORGE_TOKEN: TOKEN }))
  assert.match(await refusal(second, 'gitea', false), 'not trusted')
  assert.is(await refusal(first), undefined)
  assert.match(await refusal(second), `is for ${new URL(first.api).host}`)
  const named = refusalBy(
    createForgeFinder({ BATON_FORGE_TOKEN: TOKEN, BATON_FORGE_HOST: new URL(second.api).host }),
  )
  assert.equal(
    [Boolean(await named(first)), await named(second, 'gitea', false)],
    [true, undefined],
  )
  assert.match(await refusalBy(createForgeFinder({}))(first), 'no token for')
})

test("gh's token for a host is used, and its variable for an enterprise only for GH_HOST", async () => {
  const host = await stub(() => issue(1))
  const name = new URL(host.api).host
  // As gh does, this gives the variable for any host.
  const script = `#!/bin/sh\n[ "$*" = "auth token --hostname=${name}" ] && echo "\${GH_ENTERPRISE_TOKEN:-stored}"`
  const PATH = writeFiles(tempFolder(), { gh: script })
  chmodSync(join(PATH, 'gh'), 0o755)
  for (const GH_HOST of ['other.test', name]) {
    const finder = createForgeFinder({ PATH, GH_HOST, GH_ENTERPRISE_TOKEN: 'of-enterprise' })
    await (await finder(requestFor(host), signal)()).right.readIssue(1)()
  }
  const sent = new Set(host.requests.map(({ headers }) => headers.authorization.split(' ')[1]))
  assert.equal([...sent], ['stored', 'of-enterprise'])
})

test('a host that is away, or has no forge, keeps the token from the next repository', async () => {
  for (const status of [502, 404]) {
    const find = createForgeFinder({ BATON_FORGE_TOKEN: TOKEN })
    const own = await stub(() => ({ status, body: '' }))
    const found = await find(
      { settings: {}, remoteUrl: `${own.api}/o/r`, isTrusted: true },
      signal,
    )()
    assert.is(found.left?.kind, status === 502 ? 'unavailable' : undefined)
    assert.match((await find(requestFor(await stub(() => [])), signal)()).left.detail, 'is for')
  }
})

test('the access check tries each right, and a log that is away gives way to the summary', async () => {
  const run = { id: 5, name: 'ci', conclusion: 'failure', app: { slug: 'github-actions' } }
  const lacking = (right) =>
    stub((path) => {
      if (path.includes(right)) return { status: right === 'logs' ? 500 : 403, body: {} }
      if (path.includes('?state')) return []
      return {
        default_branch: 'main',
        statuses: [],
        check_runs: [{ ...run, output: { title: 'Red' } }],
      }
    }).then(forgeAt)
  for (const right of ['pulls', 'check-runs', 'permission'])
    assert.match((await (await lacking(right)).checkAccess()).left.detail, 'lacks the right')
  const forge = await lacking('logs')
  assert.is((await forge.checkAccess()).right, 'BATON_FORGE_TOKEN')
  assert.is((await (await forge.listChecks('abc')()).right[0].readLog()).right, 'Red')
})

test('a forge that is away, or is something else, is told from one that refuses', async () => {
  const failure = async (reply) =>
    (await (await forgeAt(await stub(() => reply))).listIssues()()).left
  assert.is((await failure({ status: 502, body: '<html>' })).kind, 'unavailable')
  assert.match((await failure('<html>')).detail, 'does not answer as github does')
  assert.match(
    (await failure({ status: 403, body: { message: `Bad ${TOKEN}` } })).detail,
    /lacks the right.*Bad \*\*\*$/,
  )
})

test.run()
