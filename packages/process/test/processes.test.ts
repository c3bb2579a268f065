import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { membersOf } from '../src/process-tree.js'
import { lineSplitter } from '../src/line-splitter.js'

const split = (chunks, maxBytes) => {
  const splitter = lineSplitter(maxBytes)
  return [...chunks.flatMap((chunk) => splitter.push(Buffer.from(chunk))), ...splitter.end()]
}

test('however output is chunked, it splits on newlines alone and loses nothing', () => {
  const text = fc
    .array(fc.constantFrom('a', 'é', '😀', '\n', '\r', '\u2028'))
    .map((it) => it.join(''))
  const holds = (whole, size) => {
    const bytes = Buffer.from(whole)
    const chunks = Array.from({ length: bytes.length }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    )
    assert.equal(split(chunks), whole.match(/[^\n]*\n|[^\n]+/g) ?? [])
  }
  fc.assert(fc.property(text, fc.integer({ min: 1, max: 9 }), holds), { seed: 3 })
})

test('the rest of an overlong line is dropped and marked, and the next line is whole', () => {
  const [cut, next] = split(['abc', 'defgh\nok\n'], 4)
  assert.match(cut, /^abcd \[Baton dropped 4 bytes: .*\]\n$/)
  assert.is(next, 'ok\n')
})

const family = {
  marker: 'M',
  boot: 'b',
  sinceMs: 1000,
  seenMs: 5000,
  leader: { pid: -50, startedMs: 1010 },
}
const running = (pid, group, startedMs, { marked = false, parent = 1 } = {}) => ({
  pid,
  group,
  startedMs,
  parent,
  hasVariable: () => marked,
})
const found = (...table) => membersOf(family, table).map(({ pid }) => pid)

test("a turn's processes are its group, what has its marker, and their descendants", () => {
  const [leader, marked] = [running(-50, -50, 1010), running(-60, -60, 2000, { marked: true })]
  const others = [
    running(-51, -50, 1500),
    running(-61, -61, 2100, { parent: -60 }),
    running(-70, -70, 2000),
  ]
  assert.equal(found(leader, marked, ...others), [-50, -51, -60, -61])
  assert.equal(found(running(-51, -50, 1500)), [-51])
})

test('a stranger that reuses the id is left alone, with or without its leader', () => {
  assert.equal(found(running(-50, -50, 9000), running(-51, -50, 9001)), [])
  assert.equal(found(running(-51, -50, 900_000)), [])
})

test.run()
