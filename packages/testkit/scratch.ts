// Temporary folders and repositories, and waiting for a condition.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'baton-test-')))
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }))

export const tempFolder = (name = 'f') => mkdtempSync(join(root, `${name}-`))

export const writeFiles = (folder, files) => {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
  }
  return folder
}

export const read = (...path) => readFileSync(join(...path), 'utf8')

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@localhost', ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' },
    stdio: 'pipe',
  })
    .toString()
    .trim()

/** A repository with `files` committed, or with no commit when `files` is null. */
export const makeRepo = (files = { 'README.md': '# Sample\n' }, name = 'repo') => {
  const repo = tempFolder(name)
  git(repo, 'init', '-q', '-b', 'main')
  if (files) {
    git(writeFiles(repo, files), 'add', '-A')
    git(repo, 'commit', '-q', '-m', 'Begin')
  }
  return repo
}

const GIVE_UP_MS = Number(process.env.GIVE_UP_MS ?? 120_000)

/** Resolves to the first truthy value of `check`. `what` may be a function, for a late message. */
export const until = async (check, what = check.toString()) => {
  const deadline = Date.now() + GIVE_UP_MS
  for (;;) {
    const value = await check()
    if (value) return value
    if (Date.now() > deadline)
      throw new Error(`Never happened: ${typeof what === 'function' ? what() : what}`)
    await sleep(20)
  }
}

/** False for a process that has ended, even if no parent has collected it yet. */
export const isAlive = (pid) => {
  try {
    if (process.platform === 'linux') return !/\) [ZX] /.test(read(`/proc/${pid}/stat`))
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
