// Kills the server at seeded random moments while tasks run. Fails if anything is lost or doubled.
import { parseArgs } from 'node:util'
import { buildIfStale, installAgentPrograms, installPackages, exitWithError } from './lib/steps.mjs'

const options = {
  kills: { type: 'string', default: '200' },
  seed: { type: 'string', default: '1' },
  uptime: { type: 'string', default: '1500' },
}
const { values } = parseArgs({ options })
if (!Object.values(values).every((text) => /^\d+$/.test(text)))
  exitWithError('--kills, --seed and --uptime take whole numbers.')

installPackages()
installAgentPrograms()
buildIfStale()
;(await import('tsx/esm/api')).register()
const { chaos } = await import('@baton/testkit/chaos')
const { harm, work } = await chaos({
  kills: Number(values.kills),
  seed: Number(values.seed),
  uptimeMs: Number(values.uptime),
  onKill: (count) => count % 20 === 0 && console.error(`${count} kills`),
})

console.log(
  `Seed ${values.seed}: ${work.kills} kills, ${work.tasks} tasks, ${work.requests} acknowledged requests, ${work.turnsRestarted} turns restarted, ${work.landings} landings, ${work.repairs} repairs, ${work.steers} messages delivered within a turn, ${work.rewinds} rewinds`,
)
for (const [name, cases] of Object.entries(harm))
  console.log(
    [
      `${name.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`)}: ${cases.length}`,
      ...cases,
    ].join('\n  '),
  )
process.exitCode = Number(Object.values(harm).flat().length > 0)
