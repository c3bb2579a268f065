// Runs the engine and every feature's rules through simulated crashes. Fails if a promise is broken.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { exitWithError, installPackages, root } from './lib/steps.mjs'

/** Short worlds keep a failure quick to repeat and to read. */
const CRASHES_IN_A_WORLD = 20

const options = {
  crashes: { type: 'string', default: '2000' },
  seed: { type: 'string', default: '1' },
  log: { type: 'boolean', default: false },
}
const { values } = parseArgs({ options })
if (!/^[1-9]\d{0,7}$/.test(values.crashes) || !/^\d{1,12}$/.test(values.seed))
  exitWithError('--crashes takes a whole number from 1 to 99,999,999, and --seed a whole number.')
const [crashes, firstSeed] = [Number(values.crashes), Number(values.seed)]

installPackages()
const { build } = await import('esbuild')
const program = join(root, 'node_modules/.cache/simulation', `${process.pid}.mjs`)
await build({
  entryPoints: [join(root, 'packages/testkit/simulation/run.ts')],
  outfile: program,
  bundle: true,
  format: 'esm',
  platform: 'node',
  conditions: ['baton-source'],
  logLevel: 'error',
  plugins: [
    {
      name: 'own-source-only',
      setup: ({ onResolve }) =>
        onResolve({ filter: /^[@\w]/ }, ({ path }) =>
          path.startsWith('@baton/') ? null : { path, external: true },
        ),
    },
  ],
})
process.on('exit', () => rmSync(program, { force: true }))

const worlds = Array.from({ length: Math.ceil(crashes / CRASHES_IN_A_WORLD) }, (_, at) => [
  firstSeed + at,
  Math.min(CRASHES_IN_A_WORLD, crashes - at * CRASHES_IN_A_WORLD),
])
const processes = Math.min(availableParallelism(), worlds.length)
const runShare = async (_, share) => {
  const child = fork(program, { execArgv: ['--max-semi-space-size=64', ...process.execArgv] })
  child.send({ worlds: worlds.filter((_, at) => at % processes === share), showsLog: values.log })
  const [result] = await Promise.race([once(child, 'message'), once(child, 'close')])
  return result?.counts ? result : exitWithError('The simulation itself has crashed.')
}
const began = performance.now()
const results = await Promise.all(Array.from({ length: processes }, runShare))

const failures = results.flatMap((it) => it.failures).sort((a, b) => a.seed - b.seed)
for (const { seed, crashes, violations, logs } of failures) {
  for (const [id, entries] of logs)
    for (const { seq, at, fact } of entries) console.log(id, seq, at, JSON.stringify(fact))
  console.log(
    `Seed ${seed} fails. To repeat it: npm run simulate -- --seed ${seed} --crashes ${crashes} --log`,
  )
  for (const violation of violations) console.log(`  ${violation}`)
}

const total = (name) => results.reduce((sum, { counts }) => sum + (counts[name] ?? 0), 0)
const counted = (...names) => names.map((name) => `${total(name)} ${name}`).join(', ')
const [{ kinds }] = results
const unreached = kinds.filter((kind) => results.every((it) => it.unreached.includes(kind)))
const places = ['before an append', 'after an append', 'before an effect', 'after an effect']
console.log(counted(...places.map((place) => `crashes ${place}`)))
console.log(
  counted('appends failed', 'effects failed', 'effects hung', 'effects late', 'results repeated'),
)
console.log(`Never reached, of ${kinds.length} kinds of fact: ${unreached.join(', ') || 'none'}`)
const seconds = Math.round((performance.now() - began) / 1000)
console.log(
  `Seed ${firstSeed}: ${counted('crashes', 'worlds', 'appends', 'requests acknowledged')}, ${failures.length} failures, ${seconds} s`,
)
process.exitCode = Number(failures.length > 0)
