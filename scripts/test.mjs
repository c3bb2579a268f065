// Sets up what the tests need and runs them. Arguments choose the files whose paths hold them.
import { spawn } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { basename, dirname, join, relative } from 'node:path'
import { findBrowser } from './lib/browser.mjs'
import { buildIfStale, inPackages, install, installPackages, root, stop } from './lib/steps.mjs'

/** A file that hangs is stopped, and fails. */
const GIVE_UP_MS = 8 * 60_000

const wanted = process.argv.slice(2)
const files = inPackages('test')
  .map((file) => relative(root, file))
  .filter((file) => file.endsWith('.test.ts'))
  .filter((file) => wanted.length === 0 || wanted.some((part) => file.includes(part)))
if (files.length === 0) stop(`No test file matches ${wanted.join(' or ')}.`)

installPackages()
// `npm ci` would refuse this lock file, which lacks opencode's builds for some other systems.
install(join(root, 'scripts/agent-programs'), 'the agent programs that the tests run', {
  command: ['install', '--no-save'],
})
buildIfStale()
const env = { ...process.env, CHROME_PATH: await findBrowser(), NO_COLOR: '1' }

const sum = (output, label) =>
  [...output.matchAll(new RegExp(`^  ${label}: +(\\d+)$`, 'gm'))].reduce(
    (n, it) => n + Number(it[1]),
    0,
  )

const runFile = (file) =>
  new Promise((resolve) => {
    const pattern = `^${basename(file).replaceAll('.', '\\.')}$`
    const args = ['--import', 'tsx', 'node_modules/uvu/bin.js', dirname(file), pattern]
    const child = spawn(process.execPath, args, { cwd: root, env, timeout: GIVE_UP_MS })
    let output = ''
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text))
    child.on('close', (code) => {
      const [total, passed, skipped] = ['Total', 'Passed', 'Skipped'].map((it) => sum(output, it))
      // A skipped test is a failure, and so is a file that crashes or runs no test.
      const failed = total - passed + skipped || Number(code !== 0 || total === 0)
      resolve({ passed, failed, output })
    })
  })

const totals = { passed: 0, failed: 0 }

const work = async () => {
  for (let file = files.shift(); file; file = files.shift()) {
    const began = Date.now()
    const { passed, failed, output } = await runFile(file)
    const seconds = ((Date.now() - began) / 1000).toFixed(1)
    console.log(
      `${failed ? 'FAIL' : 'ok  '} ${file} (${passed} of ${passed + failed}, ${seconds} s)`,
    )
    if (failed) console.log(output)
    totals.passed += passed
    totals.failed += failed
  }
}

await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, work))
console.log(`${totals.passed} passed, ${totals.failed} failed`)
process.exitCode = Number(totals.failed > 0)
