// The demo's agents. They are fixed scripts, but their edits, test runs and tool calls are real.
import { spawnSync } from 'node:child_process'
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { list, match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { print } from '../core/terminal.js'
import { extraTest, fixedSource } from './sample.js'
import { discountJobs, receiptFiles, shopTasks } from './shop.js'

/** Slow enough to watch. */
const PACE_MS = 350

const ToolReply = struct({
  result: struct({ isError: t.boolean, content: list(struct({ text: t.string })) }),
})

const say = async (line: string): Promise<void> => {
  print(line)
  await sleep(PACE_MS)
}

const callTool = async (name: string, input: object): Promise<void> => {
  const { BATON_MCP_URL: url = '', BATON_MCP_TOKEN: token } = process.env
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(call) })
  const result = match(ToolReply, await response.json())?.result
  if (!result || result.isError)
    throw new Error(`${name} failed: ${result?.content[0]?.text ?? response.status}`)
}

const runTests = async (): Promise<boolean> => {
  const args = ['--test', '--test-reporter=tap']
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' })
  const count = (label: string): string =>
    new RegExp(`^# ${label} (\\d+)`, 'm').exec(stdout)?.[1] ?? '?'
  await say(`node --test: ${count('pass')} passed, ${count('fail')} failed.`)
  return status === 0
}

const payersIn = (input: string): 'first' | 'last' =>
  /^A: .*\blast\b|to the last people/im.test(input) ? 'last' : 'first'

const sayJson = (value: object): Promise<void> =>
  say(`\`\`\`json\n${JSON.stringify(value)}\n\`\`\``)

/** In Ralph, the first round only adds a test, so the check fails and a second round follows. */
const ralphTasks = [{ id: 'test', title: 'Add a test for a bill of one cent' }]

const doRalphItem = async (input: string): Promise<void> => {
  if (input.startsWith('Your task: Make the check pass')) {
    writeFileSync('split.js', fixedSource('first'))
    return say('Edited split.js to share out the leftover cents.')
  }
  appendFileSync('split.test.js', extraTest)
  return say('Added the test to split.test.js.')
}

const planner = async (input: string): Promise<void> => {
  if (input.startsWith('Break this task')) return sayJson({ tasks: ralphTasks })
  if (!/^A: /m.test(input)) {
    await say('split.js rounds every share down, so the remainder is never paid.')
    const questions = ['Who should pay the leftover cents: the first people or the last?']
    return callTool('ask_user', { questions })
  }
  await say('That settles it. Here is the plan.')
  await callTool('submit_plan', {
    summary: `Give the leftover cents, one each, to the ${payersIn(input)} people.`,
    requirements: ['The shares add up to the bill', 'No two shares differ by more than a cent'],
    steps: [
      'Run the test and see it fail',
      'Share out the remainder in split.js',
      'Have it reviewed',
    ],
    acceptanceCriteria: ['node --test passes'],
    assignedAgent: 'developer',
  })
}

const developer = async (input: string): Promise<void> => {
  if (input.startsWith('Your task: ')) return doRalphItem(input)
  if (input.includes('## reviewer ')) {
    const status = (await runTests()) ? 'complete' : 'failed'
    await say(status === 'complete' ? 'The fix is in and reviewed.' : 'The test still fails.')
    const summary = 'splitBill now shares out the leftover cents.'
    return callTool('report_completion', { status, summary })
  }
  await runTests()
  writeFileSync('split.js', fixedSource(payersIn(input)))
  await say(`Edited split.js: the ${payersIn(input)} people pay the leftover cents.`)
  await runTests()
  const prompt =
    'splitBill lost the remainder of a bill. I changed split.js to share it out. Check the diff and run the test.'
  await callTool('handoff', { agentName: 'reviewer', prompt })
}

const reviewer = async (input: string): Promise<void> => {
  const findings = [{ severity: 'serious', title: 'Make the check pass' }]
  if (input.startsWith('Review the changes'))
    return sayJson({ findings: (await runTests()) ? [] : findings })
  await say(spawnSync('git', ['diff', '--stat'], { encoding: 'utf8' }).stdout.trimEnd())
  const passed = await runTests()
  const verdict = passed ? 'Approved: the shares add up.' : 'Changes needed: a test fails.'
  await say(verdict)
  await callTool('report_completion', { status: 'complete', summary: verdict })
}

const renameEverywhere = (): void => {
  for (const file of readdirSync('.').filter((name) => name.endsWith('.js')))
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll('formatPrice', 'formatCents'))
}

const report = (summary: string): Promise<void> =>
  callTool('report_completion', { status: 'complete', summary })

/** It runs no test, and its receipt shows cents. */
const apprentice = async (input: string): Promise<void> => {
  const [file, change] = discountJobs.get(input.trim()) ?? []
  if (file && change)
    writeFileSync(file, change(existsSync(file) ? readFileSync(file, 'utf8') : ''))
  else if (!input.startsWith(shopTasks.receipt)) renameEverywhere()
  else
    writeFileSync(
      'receipt.js',
      receiptFiles['receipt.js']?.replace('formatPrice(cents)', 'cents') ?? '',
    )
  await say('Done.')
  await report('Done.')
}

const addDiscounts = async (input: string): Promise<void> => {
  if (input.includes('## apprentice ')) return report('The apprentice has added discounts.')
  await say('I will have the apprentice do this, in three steps.')
  for (const prompt of discountJobs.keys())
    await callTool('handoff', { agentName: 'apprentice', prompt })
}

const shopkeeper = async (input: string): Promise<void> => {
  if (input.includes(shopTasks.discount)) return addDiscounts(input)
  const isRepair = input.includes('Your work could not land')
  const addsReceipt = !isRepair && input.startsWith(shopTasks.receipt)
  if (isRepair)
    await say('Another task has renamed formatPrice meanwhile, so the receipt must follow.')
  if (addsReceipt)
    for (const [name, text] of Object.entries(receiptFiles)) writeFileSync(name, text)
  else renameEverywhere()
  const summary = addsReceipt
    ? 'Added receipt.js, with a test.'
    : 'Every file now says formatCents.'
  await say(summary)
  await callTool('report_completion', {
    status: (await runTests()) ? 'complete' : 'failed',
    summary,
  })
}

const roles = { planner, developer, reviewer, shopkeeper, apprentice }
const role = new Map(Object.entries(roles)).get(process.argv[2] ?? '')
if (!role) throw new Error(`Name a role: ${Object.keys(roles).join(', ')}.`)
await role(await text(process.stdin))
