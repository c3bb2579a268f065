import { until } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { neverAborted } from '../src/engine/waiting.js'
import { createSlots } from '../src/features/handoffs/slots.js'
import { withTurnHost } from '../src/features/handoffs/turn-host.js'

const place = { taskId: 't', handoffIndex: 2, phaseIndex: null }
const waitsForUser = { handoffCount: 4, isWaiting: true }
const stopped = { allowed: false, message: 'The turn was stopped.', hasUserReason: false }

/** Runs `use` with a host, and with the task's end of its port. `onReport` gives each receipt. */
const withFakePort = (use, { onReport = () => waitsForUser, ...options } = {}) => {
  const task = { reports: [], activity: [], listener: null }
  task.request = (detail) => until(() => task.reports.find((it) => it.detail === detail))
  task.decide = ({ permissionId }, decision, fields) =>
    task.listener({
      type: 'permission_decided',
      seq: 1,
      permissionId,
      decision,
      reason: null,
      byUser: true,
      ...fields,
    })
  const unwritten = []
  const port = {
    send: async (report) => (task.reports.push(report), onReport(report, task)),
    subscribe: (listener) => {
      task.listener = listener
      return () => (task.listener = null)
    },
    activity: {
      add: (event) => unwritten.push(event),
      flush: async () => task.activity.push(...unwritten.splice(0)),
    },
  }
  const hostOptions = {
    place,
    silenceSeconds: 3600,
    signal: neverAborted,
    addAttachments: async () => {},
    ...options,
  }
  return withTurnHost(port, hostOptions, (host) => use(host, task))
}

const ask = (host, detail) => host.requestPermission({ tool: 'Bash', detail })

/** The only slot there is, already taken, and the way to ask for it from other turns. */
const oneSlot = async () => {
  const newSlot = createSlots(1)
  const slot = newSlot(neverAborted)
  await slot.take()
  return { slot, newSlot }
}

test('requests are made one at a time, and a decision reaches only the one that it names', () =>
  withFakePort(async (host, task) => {
    const verdicts = Promise.all([ask(host, 'ls'), ask(host, 'rm')])
    const first = await task.request('ls')
    assert.is(task.reports.length, 1)
    task.decide({ permissionId: 'another' }, 'deny')
    task.decide(first, 'once')
    const second = await task.request('rm')
    task.decide(first, 'once')
    task.decide(second, 'deny', { reason: 'Not that' })
    assert.equal(await verdicts, [
      { allowed: true },
      { allowed: false, message: 'The user denied this. Not that', hasUserReason: true },
    ])
  }))

test("a decision that comes before its request's receipt is not missed, and the slot is kept", async () => {
  const { slot, newSlot } = await oneSlot()
  let otherRan = false
  void newSlot(neverAborted)
    .take()
    .then(() => (otherRan = true))
  const onReport = (report, task) => {
    task.decide(report, 'deny', { reason: 'Planning is read-only.', byUser: false })
    return { ...waitsForUser, isWaiting: false }
  }
  const verdict = await withFakePort((host) => ask(host, 'ls'), { onReport, slot })
  assert.equal(verdict, {
    allowed: false,
    message: 'Baton denied this. Planning is read-only.',
    hasUserReason: false,
  })
  assert.is(otherRan, false)
})

test('a stop message aborts the program, and denies its open and later requests', () =>
  withFakePort(async (host, task) => {
    const open = ask(host, 'ls')
    await task.request('ls')
    assert.is(host.signal.aborted, false)
    task.listener({ type: 'stop', seq: 2 })
    assert.is(host.signal.aborted, true)
    assert.equal([await open, await ask(host, 'rm'), task.reports.length], [stopped, stopped, 1])
  }))

test("the effect's own abort reaches the program, even if it came first", async () => {
  const controller = new AbortController()
  const { signal } = controller
  const abortNow = async (host) => (controller.abort(), host.signal.aborted)
  assert.is(await withFakePort(abortNow, { signal }), true)
  assert.is(await withFakePort(async (host) => host.signal.aborted, { signal }), true)
})

test('a request that the task refuses is denied', async () => {
  assert.equal(await withFakePort((host) => ask(host, 'ls'), { onReport: () => null }), stopped)
})

test('the slot is given up while the user is asked, and taken back ahead of the turns in line', async () => {
  const { slot, newSlot } = await oneSlot()
  const order = []
  const use = async (host, task) => {
    const [second, third] = [newSlot(neverAborted), newSlot(neverAborted)]
    const secondRuns = second.take()
    const thirdRuns = third.take().then(() => order.push('third runs'))
    const allowed = ask(host, 'ls').then(() => order.push('first goes on'))
    await secondRuns
    task.decide(await task.request('ls'), 'once')
    await new Promise(setImmediate)
    order.push('second ends')
    second.free()
    await allowed
    slot.free()
    await thirdRuns
  }
  await withFakePort(use, { slot })
  assert.equal(order, ['second ends', 'first goes on', 'third runs'])
})

test("activity gets the turn's place, and is written before a node's start is reported", async () => {
  let writtenBefore
  const onReport = (_, task) => ((writtenBefore = [...task.activity]), waitsForUser)
  const use = (host) => {
    host.emit({ type: 'text', content: 'Hello' })
    return host.startNode({ node: { id: 'n', name: 'N' } })
  }
  assert.is(await withFakePort(use, { onReport }), 3)
  assert.equal(writtenBefore, [{ ...place, type: 'text', content: 'Hello' }])
})

test('a silent program is flagged, and the flag is cleared when it is heard again', () =>
  withFakePort(
    async (host, { reports }) => {
      await until(() => reports.length > 0)
      host.reportAlive()
      assert.equal(
        reports.map(({ type, since }) => [type, since === null]),
        [
          ['NoteSilence', false],
          ['NoteSilence', true],
        ],
      )
    },
    { silenceSeconds: 0 },
  ))

test('when the program ends, the host leaves the inbox and denies what is still open', async () => {
  const { task, open } = await withFakePort(async (host, task) => {
    const open = ask(host, 'ls')
    await task.request('ls')
    return { task, open }
  })
  assert.equal([task.listener, await open], [null, stopped])
})

const steer = (seq, attachments = []) => {
  return { type: 'steer', seq, input: `Message ${seq}`, typed: [], images: [], attachments }
}

test('messages reach the program in order, after their files, and only confirmed ones go on record', async () => {
  const written = []
  const addAttachments = async (files) => (await new Promise(setImmediate), written.push(...files))
  const use = async (host, task) => {
    const offered = []
    task.listener(steer(5, ['shot.png']))
    host.onSteer((message) => offered.push({ ...message, files: [...written] }))
    task.listener(steer(6))
    await until(() => offered.length === 2)
    assert.equal(
      offered.map(({ input, files }) => [input, files]),
      [
        ['Message 5', ['shot.png']],
        ['Message 6', ['shot.png']],
      ],
    )
    // The turn ends at this very moment.
    offered[0].confirm()
    return task
  }
  const { reports } = await withFakePort(use, { addAttachments })
  assert.equal(reports, [{ type: 'NoteSteer', messageSeq: 5 }])
})

const question = (text) => ({ question: text, options: [], multiple: false })

test('each question gets an answer, which is empty if the user gave none', () =>
  withFakePort(async (host, task) => {
    const answers = host.askUser([question('Which?'), question('Why?')])
    const { questionId } = await until(() => task.reports[0])
    task.listener({ type: 'answered', seq: 3, questionId, answers: ['You choose'] })
    assert.equal(await answers, ['You choose', ''])
  }))

test('a prompt that the program withdraws is closed, and one still in line is never opened', () =>
  withFakePort(async (host, task) => {
    const withdrawn = new AbortController()
    const open = host.requestPermission({ tool: 'Bash', detail: 'ls' }, withdrawn.signal)
    const inLine = host.askUser([question('Which?')], withdrawn.signal)
    const { permissionId } = await task.request('ls')
    withdrawn.abort()
    assert.equal([await open, await inLine], [stopped, null])
    assert.equal(task.reports.slice(1), [{ type: 'WithdrawPermission', permissionId }])
  }))

test.run()
