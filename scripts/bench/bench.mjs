// Measures Baton beside other engines or a bare baseline. Arguments choose groups of rows by name.
import { readFileSync } from 'node:fs'
import { cpus, totalmem } from 'node:os'
import { join } from 'node:path'
import { findBrowser } from '../lib/browser.mjs'
import {
  buildIfStale,
  install,
  installAgentPrograms,
  installPackages,
  installSystemPrograms,
  root,
  exitWithError,
} from '../lib/steps.mjs'
import { installCluster } from '../lib/cluster.mjs'

const inCluster = ['workers', 'crowd', 'shared-log']
const all = [
  'steps',
  'start',
  'claude',
  'handoff',
  'switch',
  'lines',
  'scale',
  'live',
  'size',
  'landing',
  'search',
  ...inCluster,
]
const wanted = process.argv.slice(2)
const groups = all.filter(
  (name) => wanted.length === 0 || wanted.some((part) => name.includes(part)),
)
if (groups.length === 0) exitWithError(`The groups are: ${all.join(', ')}.`)

installPackages()
if (groups.includes('steps')) install(join(root, 'scripts/bench'), 'the engines to compare with')
if (groups.includes('claude')) {
  installAgentPrograms()
  installSystemPrograms()
}
if (groups.some((name) => inCluster.includes(name))) Object.assign(process.env, installCluster())
buildIfStale()
process.env.CHROME_PATH = await findBrowser()
process.env.GIVE_UP_MS ??= '600000'
;(await import('tsx/esm/api')).register()
const { cleanUp } = await import('@baton/testkit/server')

const { dependencies } = JSON.parse(readFileSync(join(root, 'scripts/bench/package.json'), 'utf8'))
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
)
console.log(
  `${Object.entries(dependencies)
    .map((pair) => pair.join(' '))
    .join(', ')}\n`,
)
console.log('| Work | Baton | Compared with | Ratio |\n| - | - | - | - |')
for (const name of groups) await (await import(`./rows/${name}.mjs`)).default().finally(cleanUp)
