import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder, writeFiles } from '@baton/testkit/scratch'
import { mentionedFiles } from '../src/turn/typed.js'

const NOBODY = 65534

/** Root can read any file. */
const asPlainUser = (work) => {
  if (process.geteuid() !== 0) return work()
  process.seteuid(NOBODY)
  try {
    return work()
  } finally {
    process.seteuid(0)
  }
}

test('a mention of a file that cannot be read stays a word, and the others are read', () => {
  const cwd = tempFolder()
  writeFiles(cwd, { 'locked.txt': 'hidden', 'a.txt': 'words' })
  for (const folder of [join(cwd, '..'), cwd]) chmodSync(folder, 0o755)
  chmodSync(join(cwd, 'locked.txt'), 0)
  const message = { typed: ['See @locked.txt, @a.txt/b and @a.txt.'] }
  const files = asPlainUser(() => mentionedFiles({ cwd, worktree: cwd }, message))
  assert.equal(
    files.map(({ text }) => text),
    ['words'],
  )
})

test.run()
