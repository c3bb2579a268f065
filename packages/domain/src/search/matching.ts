// How a query matches a text: each of its words anywhere, whatever the case and the accents.

/** Japanese voicing marks are outside this range, and stay: they make another word. */
const ACCENTS = /[\u0300-\u036f]/g
const SNIPPET = { before: 60, chars: 200 }
const MOST_GRAMS = 32
/** A rare word is often made of common runs of three. Outside ASCII, one or two characters can be a whole word. */
const LONG_GRAM = 5
const GRAM_LENGTHS = { ascii: [3, LONG_GRAM], outsideAscii: [1, 2, 3, LONG_GRAM] }

export const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .replaceAll('ς', 'σ')
    .replaceAll('ß', 'ss')

export const wordsOf = (query: string): readonly string[] => [
  ...new Set(fold(query).split(/\s+/).filter(Boolean)),
]

const gramAt = (word: string, at: number, length: number): number => {
  let hash = length
  for (let index = at; index < at + length; index++)
    hash = Math.imul(hash ^ word.charCodeAt(index), 16_777_619)
  return hash >>> 1
}

const lengthsAt = (word: string, at: number): readonly number[] =>
  word.charCodeAt(at) > 127 ? GRAM_LENGTHS.outsideAscii : GRAM_LENGTHS.ascii

/** Numbers that every text with these folded words has, one for each short run of characters. The index is made of them. */
export const gramsOf = (words: readonly string[]): readonly number[] => {
  const grams = new Set<number>()
  for (const word of words)
    for (let at = 0; at < word.length; at++)
      for (const length of lengthsAt(word, at))
        if (at + length <= word.length) grams.add(gramAt(word, at, length))
  return [...grams]
}

/** Enough of a query's grams, from all over it, to narrow the search. The longest are the rarest. */
export const gramsToLookUp = (words: readonly string[]): readonly number[] => {
  const grams = words.flatMap((word) =>
    word.length < LONG_GRAM
      ? gramsOf([word])
      : Array.from({ length: word.length - LONG_GRAM + 1 }, (_, at) => gramAt(word, at, LONG_GRAM)),
  )
  return grams.filter((_, at) => at % Math.ceil(grams.length / MOST_GRAMS) === 0)
}

/** Where in `text` the character is that is at `offset` once the text is folded. */
const unfoldedOffset = (text: string, offset: number): number => {
  let [at, folded] = [0, 0]
  for (const character of text) {
    const length = character < '\x80' ? 1 : fold(character).length
    if (folded >= offset && length > 0) break
    ;[at, folded] = [at + character.length, folded + length]
  }
  return at
}

export type Snippet = Readonly<Record<'start' | 'end', number> & { snippet: string }>

/** Null unless the text has every word. */
export const findWords = (text: string, words: readonly string[]): Snippet | null => {
  const folded = fold(text)
  if (!words.every((word) => folded.includes(word))) return null
  const shown = [words.join(' '), ...words].find((it) => folded.includes(it)) ?? ''
  const found = folded.indexOf(shown)
  const [from, to] = [unfoldedOffset(text, found), unfoldedOffset(text, found + shown.length)]
  const lead = text
    .slice(Math.max(0, from - SNIPPET.before), from)
    .replace(/^.*[\r\n]|^[\udc00-\udfff]/s, '')
  const before =
    (lead.length >= SNIPPET.before - 1 && lead.length < from ? '…' : '') + lead.trimStart()
  const line = /^.*/.exec(text.slice(from, from + SNIPPET.chars + 1))?.[0] ?? ''
  const after =
    line.length > SNIPPET.chars ? `${line.slice(0, -2).replace(/[\ud800-\udbff]$/, '')}…` : line
  return {
    snippet: before + after,
    start: before.length,
    end: before.length + Math.min(to - from, after.length),
  }
}
