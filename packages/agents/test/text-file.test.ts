import { lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { readTextFile, writeAtomically } from '../src/index.js'

const fileOf = (content) => join(writeFiles(tempFolder(), { 'a.txt': content }), 'a.txt')
const text = 'Café – 😀\r\n'
const utf16 = () => Buffer.from(`\ufeff${text}`, 'utf16le')

test('UTF-8, and UTF-16 with a byte-order mark, read as the same text', async () => {
  for (const content of [text, `\ufeff${text}`, utf16(), utf16().swap16()])
    assert.is(await readTextFile(fileOf(content)), text)
})

test('a replacement character that a UTF-8 file really holds is kept', async () => {
  assert.is(await readTextFile(fileOf('a\ufffd')), 'a\ufffd')
})

test('a file that would come out garbled is refused by name', async () => {
  const [windows1252, unmarked] = [Buffer.from('café', 'latin1'), Buffer.from('ab', 'utf16le')]
  for (const path of [windows1252, unmarked, utf16().subarray(0, -1)].map(fileOf))
    assert.is(
      await readTextFile(path).catch((error) => error.message),
      `${path} is not UTF-8 text. Save it as UTF-8`,
    )
})

test('writing makes the folder, follows a link, keeps the mode and leaves nothing else', async () => {
  const folder = join(tempFolder(), 'new')
  const [file, link] = [join(folder, 'file'), join(folder, 'link')]
  await writeAtomically(file, 'old', 0o600)
  symlinkSync(file, link)
  await writeAtomically(link, 'new')
  assert.equal(
    [
      read(file),
      statSync(file).mode & 0o777,
      lstatSync(link).isSymbolicLink(),
      readdirSync(folder),
    ],
    ['new', 0o600, true, ['file', 'link']],
  )
})

test.run()
