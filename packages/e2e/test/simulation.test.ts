import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const script = fileURLToPath(new URL('../../../scripts/simulate.mjs', import.meta.url))

/** Gives what it printed, without the time that it took. */
const simulate = async (crashes, seed) => {
  const args = [script, '--crashes', String(crashes), '--seed', String(seed)]
  const { stdout, code } = await promisify(execFile)(process.execPath, args).catch((it) => it)
  assert.is(code, undefined, stdout)
  return stdout.replace(/\d+ s\n$/, '')
}

test('every promise holds through a short round of simulated crashes', async () => {
  assert.match(await simulate(1500, 1), /\nSeed 1: 1500 crashes, .* 0 failures, $/)
})

test('a seed repeats its run exactly, and another gives another', async () => {
  const [first, again, other] = [
    await simulate(20, 7),
    await simulate(20, 7),
    await simulate(20, 8),
  ]
  assert.is(again, first)
  assert.is.not(other.replace('Seed 8', 'Seed 7'), first)
})

test.run()
