import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { highlight } from '../src/features/review/highlight.js'
import { pairLines, parsePatch } from '../src/features/review/patch.js'
import { changedWords, markWords } from '../src/features/review/words.js'

const header =
  'diff --git "a/x\\n@@ -1 +1 @@ b/y" "b/x\\n@@ -1 +1 @@ b/y"\nindex 1..2 100644\n--- a/x\n+++ b/x\n'
const linesOf = (body) => parsePatch(header + body).flatMap(({ lines }) => lines)
const brief = ({ kind, oldNumber, newNumber, text }) => [kind, oldNumber, newNumber, text]

test('lines are numbered in each hunk, whatever the file is called, and lose their CR', () => {
  assert.equal(linesOf('@@ -1,2 +1,2 @@ f()\n a\r\n-b\r\n+c\r\n@@ -9,0 +10 @@\n+\n').map(brief), [
    ['same', 1, 1, 'a'],
    ['deleted', 2, null, 'b'],
    ['added', null, 2, 'c'],
    ['added', null, 10, ''],
  ])
})

test("content that looks like a patch's own lines stays content", () => {
  const texts = ['-- a/x', '++ b/x', '@@ -1 +1 @@', '\\ No newline at end of file']
  const lines = linesOf(`@@ -1 +1,3 @@\n-${texts[0]}\n+${texts.slice(1).join('\n+')}\n`)
  assert.equal(
    lines.map(({ text }) => text),
    texts,
  )
})

test('a missing newline marks the line before it, in either version', () => {
  const note = '\\ No newline at end of file\n'
  const marks = (body) => linesOf(`@@ -1 +1 @@\n${body}`).map(({ lacksNewline }) => lacksNewline)
  assert.equal(
    [marks(`-a\n${note}+a\n`), marks(`-a\n+a\n${note}`)],
    [
      [true, false],
      [false, true],
    ],
  )
})

test('a file that became a link shows both its parts', () => {
  assert.equal(
    linesOf(`@@ -1 +0,0 @@\n-a\n${header}@@ -0,0 +1 @@\n+b\n`).map(({ text }) => text),
    ['a', 'b'],
  )
})

test('side by side, deleted lines face the added lines that follow them', () => {
  const rows = pairLines(linesOf('@@ -1,3 +1,3 @@\n-a\n-b\n+c\n d\n+e\n'))
  assert.equal(
    rows.map((row) => row.map((line) => line?.text ?? null)),
    [
      ['a', 'c'],
      ['b', null],
      ['d', 'd'],
      [null, 'e'],
    ],
  )
})

test('only the changed words of a line are marked, and none of a line that is wholly new', () => {
  const hunks = parsePatch(
    `${header}@@ -1,2 +1,2 @@\n-let total = 1\n-alpha\r\n+let sum = 1\n+omega\n`,
  )
  const words = changedWords(hunks)
  const marked = (line) =>
    markWords([{ className: '', text: line.text }], words.get(line) ?? [])
      .map(({ className, text }) => (className ? `[${text}]` : text))
      .join('')
  assert.equal(
    hunks[0].lines.map((line) => [marked(line), line.endsInCrlf]),
    [
      ['let [total] = 1', false],
      ['alpha', true],
      ['let [sum] = 1', false],
      ['omega', false],
    ],
  )
})

test('colouring keeps every character as text, and follows a comment across lines', () => {
  const hunks = parsePatch(
    `${header}@@ -0,0 +1,3 @@\n+/* <img src=x> &amp;\n+*/ const a = "<b>"\n+\n`,
  )
  const byLine = highlight('a.js', hunks)
  const tokens = hunks[0].lines.map((line) => byLine.get(line))
  assert.equal(
    tokens.map((row) => row.map(({ text }) => text).join('')),
    ['/* <img src=x> &amp;', '*/ const a = "<b>"', ''],
  )
  assert.equal(tokens[1].map(({ className }) => className).filter(Boolean), [
    'hljs-comment',
    'hljs-keyword',
    'hljs-string',
  ])
})

test('a file in no known language is not coloured, even one named after a property of objects', () => {
  const hunks = parsePatch(`${header}@@ -0,0 +1 @@\n+const a\n`)
  for (const path of ['a.unknown', 'a.', 'a.constructor', 'toString'])
    assert.is(highlight(path, hunks).size, 0)
})

test.run()
