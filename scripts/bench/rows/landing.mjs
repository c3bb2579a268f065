import assert from 'node:assert/strict'
import { serveLanding } from '@baton/testkit/landing'
import { row, timed } from '../measure.mjs'

const TASKS = 10

/** The checks only wait, so one round says as much as five. */
const landAll = async (places) => {
  const options = { config: { check: 'sleep 5' }, args: ['--max-agents', String(places)] }
  const { server, finish, landing, trees } = await serveLanding(options)
  const ids = []
  for (let number = 0; number < TASKS; number++) ids.push(await finish({ [`${number}.txt`]: 'x' }))
  const { ms } = await timed(async () => {
    for (const id of ids) await server.post(id, 'land')
    await landing(ids.at(-1), 'landed')
  })
  assert.equal(trees().length, TASKS)
  return ms
}

export default async () =>
  row(`Landing ${TASKS} tasks with a check that waits 5 s, with four places`, await landAll(4), {
    beside: 'one by one',
    theirs: await landAll(1),
    asSpeedUp: true,
  })
