import * as assert from 'uvu/assert'
import { chaos } from '@baton/testkit/chaos'
import { serverSuite } from '@baton/testkit/server'

const test = serverSuite('chaos')

test('a short round of kills loses, doubles, strands and leaves nothing', async () => {
  const { harm, work } = await chaos({ kills: 15, seed: 1 })
  assert.equal(harm, {
    requestsLost: [],
    handoffsDoubled: [],
    tasksStuck: [],
    filesLost: [],
    processesLeft: [],
    landedTwice: [],
    redCommits: [],
    messagesLost: [],
    messagesDoubled: [],
    rewindsWrong: [],
  })
  assert.ok(work.turnsRestarted > 0 && work.landings > 0 && work.rewinds > 0)
})

test.run()
