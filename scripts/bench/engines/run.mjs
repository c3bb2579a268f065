// One measurement of one engine, in a process of its own: a warm-up, then the timed run.
import assert from 'node:assert/strict'
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const { engine, steps, runs, ...options } = JSON.parse(process.argv[2])
const { open } = await import(`./${engine}.mjs`)
const chunk = (at) => String(at).padEnd(2048, '.')

const measure = async (steps) => {
  const folder = mkdtempSync(join(tmpdir(), 'baton-bench-'))
  const { run, close } = await open(join(folder, 'runs.db'), {
    ...options,
    steps,
    chunk: options.appends ? chunk : null,
  })
  const began = performance.now()
  const states = await Promise.all(Array.from({ length: runs }, (_, at) => run(`run-${at}`)))
  const ms = performance.now() - began
  for (const { count, items } of states) {
    assert.equal(count, steps)
    assert.deepEqual(
      items,
      Array.from({ length: options.appends ? steps : 0 }, (_, at) => chunk(at)),
    )
  }
  await close()
  const mb =
    readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 1e6
  rmSync(folder, { recursive: true })
  return { ms, mb }
}

// A whole run that appends takes some engines half a minute, so that warm-up is shorter, for all alike.
await measure(options.appends ? 300 : steps)
process.stdout.write(JSON.stringify(await measure(steps)), () => process.exit(0))
