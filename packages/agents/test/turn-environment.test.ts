import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder, writeFiles } from '@baton/testkit/scratch'
import { describeHeldBack } from '../src/permissions/trust.js'
import { withoutProxyFor } from '../src/turn/no-proxy.js'

test("behind a proxy, both spellings of NO_PROXY get the user's entries and Baton's address", () => {
  const exempt = (env, url = 'http://127.0.0.1:1/mcp') => {
    const { NO_PROXY, no_proxy } = withoutProxyFor(url, env)
    assert.is(NO_PROXY, no_proxy)
    return no_proxy
  }
  assert.is(exempt({ HTTP_PROXY: 'p' }), 'localhost,127.0.0.1')
  assert.is(
    exempt({ all_proxy: 'p', NO_PROXY: '.a, localhost', no_proxy: 'b' }, 'http://[::1]:1/mcp'),
    '.a,localhost,b,127.0.0.1,::1',
  )
  assert.is(exempt({ https_proxy: 'p', NO_PROXY: '*' }), '*')
  assert.is(exempt({ HTTP_PROXY: '' }), undefined)
})

test('an untrusted repository is told which of its files this program goes without', () => {
  const worktree = writeFiles(tempFolder(), {
    '.mcp.json': '',
    'app/CLAUDE.md': '',
    'opencode.json': '',
  })
  const checkout = writeFiles(tempFolder(), { 'CLAUDE.local.md': '' })
  const place = { worktree, checkout, cwd: join(worktree, 'app') }
  const told = (provider, trustedRepo = false) =>
    describeHeldBack({ ...place, agent: { provider }, trustedRepo }, 'P')
  assert.match(told('claude-code'), 'P runs without its CLAUDE.md, .mcp.json and CLAUDE.local.md.')
  assert.equal([told('claude-code', true), told('gemini')], [null, null])
})

test.run()
