// Runs each test file in a process of its own.
import { spawn } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { basename, dirname, relative } from 'node:path'
import { inPackages, root, stop } from './steps.mjs'

/** A file that hangs is stopped, and fails. */
const GIVE_UP_MS = 12 * 60_000

/** The files with this ending. With `wanted`, only those whose path holds one of its words. */
export const testFiles = (ending, wanted = []) => {
  const files = inPackages('test')
    .map((file) => relative(root, file))
    .filter(
      (file) =>
        file.endsWith(ending) &&
        (wanted.length === 0 || wanted.some((part) => file.includes(part))),
    )
  return files.length > 0 ? files : stop(`No test file matches ${wanted.join(' or ')}.`)
}

const sum = (output, label) =>
  [...output.matchAll(new RegExp(`^  ${label}: +(\\d+)$`, 'gm'))].reduce(
    (n, it) => n + Number(it[1]),
    0,
  )

const runFile = (file, env) =>
  new Promise((resolve) => {
    const pattern = `^${basename(file).replaceAll('.', '\\.')}$`
    const args = [
      '--conditions=baton-source',
      '--import',
      'tsx',
      'node_modules/uvu/bin.js',
      dirname(file),
      pattern,
    ]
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

export const runTests = async (files, variables, atOnce = Math.min(availableParallelism(), 4)) => {
  const env = { ...process.env, ...variables, NO_COLOR: '1' }
  const totals = { passed: 0, failed: 0 }

  const work = async () => {
    for (let file = files.shift(); file; file = files.shift()) {
      const began = Date.now()
      const { passed, failed, output } = await runFile(file, env)
      const seconds = ((Date.now() - began) / 1000).toFixed(1)
      console.log(
        `${failed ? 'FAIL' : 'ok  '} ${file} (${passed} of ${passed + failed}, ${seconds} s)`,
      )
      if (failed) console.log(output)
      totals.passed += passed
      totals.failed += failed
    }
  }

  await Promise.all(Array.from({ length: atOnce }, work))
  console.log(`${totals.passed} passed, ${totals.failed} failed`)
  process.exitCode = Number(totals.failed > 0)
}
