// Runs test files. The unit tests of one package share a process, and any other file gets its own.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { relative } from 'node:path'
import { inPackages, root, exitWithError } from './steps.mjs'

/** A process that hangs is stopped, and its unfinished files fail. */
const TIMEOUT_MS = 12 * 60_000

/** The tests that need a child process, a browser, the build or an agent program. */
const NEEDS_PROCESSES = /^packages\/(e2e\/|git\/|process\/|cli\/test\/releases\.)/

export const isUnitTest = (file) => file.endsWith('.test.ts') && !NEEDS_PROCESSES.test(file)

/** The files with this ending. With `words`, only those whose path holds one of the words. */
export const testFiles = (ending, words = []) =>
  inPackages('test')
    .map((file) => relative(root, file))
    .filter((file) => file.endsWith(ending))
    .filter((file) => words.length === 0 || words.some((word) => file.includes(word)))

const groupByProcess = (files) => {
  const keyOf = (file) => (isUnitTest(file) ? file.split('/')[1] : file)
  return [...new Set(files.map(keyOf))].map((key) => files.filter((file) => keyOf(file) === key))
}

/** Reads uvu's totals. A skipped test is a failure, and so is a file that runs no test. */
const countResults = (output) => {
  const [total, passed, skipped] = ['Total', 'Passed', 'Skipped'].map((label) =>
    Number(output.match(new RegExp(`^  ${label}: +(\\d+)$`, 'm'))?.[1] ?? 0),
  )
  return { passed, failed: total - passed + skipped || Number(total === 0) }
}

/** Splits a process's output at the headings that run-test-files.mjs prints, one for each file. */
const resultsOf = (files, output) => {
  const headings = [...output.matchAll(/^==> \S+ began at (\d+)$/gm)]
  return files.map((file, index) => {
    const [heading, next] = headings.slice(index)
    const ownOutput = heading
      ? output.slice(index === 0 ? 0 : heading.index, next?.index)
      : `The process ended before it reached this file.\n${headings.length === 0 ? output : ''}`
    const ms = heading ? (next?.[1] ?? Date.now()) - heading[1] : 0
    return { file, output: ownOutput, ms, ...countResults(ownOutput) }
  })
}

const runProcess = async (files, env) => {
  const args = ['--conditions=baton-source', '--import', 'tsx', 'scripts/lib/run-test-files.mjs']
  const child = spawn(process.execPath, [...args, ...files], {
    cwd: root,
    env,
    timeout: TIMEOUT_MS,
  })
  let output = ''
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (output += text))
  const [exitCode] = await once(child, 'close')

  const results = resultsOf(files, output)
  // A process can still crash or hang after its last test has passed.
  if (exitCode !== 0 && results.every(({ failed }) => failed === 0)) results.at(-1).failed = 1
  return results
}

export const runTests = async (
  files,
  variables = {},
  concurrency = Math.min(availableParallelism(), 4),
) => {
  if (files.length === 0) exitWithError('No test file matches.')
  const env = { ...process.env, ...variables, NO_COLOR: '1' }
  const groups = groupByProcess(files)
  const totals = { passed: 0, failed: 0 }

  const report = ({ file, passed, failed, ms, output }) => {
    const counts = `${passed} of ${passed + failed}, ${(ms / 1000).toFixed(1)} s`
    console.log(`${failed ? 'FAIL' : 'ok  '} ${file} (${counts})`)
    if (failed) console.log(output)
    totals.passed += passed
    totals.failed += failed
  }

  const runRemainingGroups = async () => {
    while (groups.length > 0)
      for (const result of await runProcess(groups.shift(), env)) report(result)
  }

  await Promise.all(Array.from({ length: concurrency }, runRemainingGroups))
  console.log(`${totals.passed} passed, ${totals.failed} failed`)
  process.exitCode = Number(totals.failed > 0)
}
