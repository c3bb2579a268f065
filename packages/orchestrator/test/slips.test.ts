import { routes } from '@baton/shared'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { findSlip } from '../src/http/slips.js'

const slipIn = (name, body, query = {}) =>
  findSlip({ body: [routes[name].body, body], query: [routes[name].query, query] })

const meant = (...args) => /Did you mean (.*)\?$/.exec(slipIn(...args))?.[1]

test('a near miss in case, punctuation, spelling or one word is given the right name', () => {
  for (const [route, body, name] of [
    ['clean', { dry_run: true }, '"dryRun"'],
    ['clean', { 'DRY-RUN': true }, '"dryRun"'],
    ['clean', { dryRnu: true }, '"dryRun"'],
    ['clean', { dry: true }, '"dryRun"'],
    ['mergeTask', { intoBranch: 'release' }, '"into"'],
    ['mergeTask', { target_branch: 'release' }, '"into"'],
    ['createTask', { description: 'x', repository: '/r' }, '"repo"'],
    ['startTask', { budget: { maxUsd: 1 } }, '"budget.maxCostUsd"'],
    ['mergeTask', { expectedTree: 'abc' }, '"expectTree"'],
    ['pushTask', { remoteName: 'fork' }, '"remote"'],
    ['createTask', { description: 'x', branch: 'next' }, '"baseBranch"'],
    ['startTask', { agent: 'coder' }, '"agentName" or "agents"'],
    ['startTask', { budget: { maxCostUSD: 1 } }, '"budget.maxCostUsd"'],
    ['resumeTask', { budget: { max_token: 1 } }, '"budget.maxTokens"'],
    ['putAgent', { disallowed_tools: ['Bash'] }, '"disallowedTools"'],
  ])
    assert.is(meant(route, body), name, JSON.stringify(body))
})

test('a field in the wrong place is told where it belongs', () => {
  assert.is(meant('startTask', { maxCostUsd: 1 }), '"budget.maxCostUsd"')
  assert.is(meant('clean', {}, { dryRun: 'true' }), '"dryRun" in the body')
  assert.is(meant('diff', {}, { handoff_index: '1' }), '"handoffIndex"')
})

test("other unknown fields are accepted, and so are a workflow's roles and a second name beside the real one", () => {
  const unknown = {
    fromTheFuture: 1,
    note: 'x',
    requestId: 7,
    name: 'x',
    _: 1,
    extra: { dry_run: true },
  }
  for (const name of Object.keys(routes).filter((it) => it !== 'importTask'))
    assert.is(slipIn(name, unknown), null, name)
  assert.is(slipIn('startTask', { workflow: 'team', agents: { promt: 'coder' } }), null)
  assert.is(slipIn('clean', { dryRun: true, dry_run: true }), null)
})

test.run()
