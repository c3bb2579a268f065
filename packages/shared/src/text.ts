const encoder = new TextEncoder()

/** The length of a text in UTF-8. */
export const byteLength = (text: string): number => encoder.encode(text).length

/** The longest start of a text that fits in `bytes` of UTF-8, never ending inside a character. */
export const takeBytes = (text: string, bytes: number): string =>
  text.length * 3 <= bytes
    ? text
    : text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes)).read)

/** A text of at most `chars` UTF-16 units, with an ellipsis where it was cut. */
export const clip = (text: string, chars: number): string =>
  text.length <= chars ? text : `${text.slice(0, chars - 1).replace(/[\ud800-\udbff]$/, '')}…`

export const firstLine = (text: string): string => /\S[^\r\n]*/.exec(text)?.[0].trimEnd() ?? ''

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`

const SLUG_CHARS = 40

/** Lower-case ASCII words joined by hyphens, safe as a file or branch name. It may be empty. */
export const slugOf = (text: string): string =>
  text
    .slice(0, SLUG_CHARS * 4)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .replace(new RegExp(`^(?=.{${SLUG_CHARS + 1}})(.{1,${SLUG_CHARS}})-.*`), '$1')
    .slice(0, SLUG_CHARS)
    .replace(/-$/, '')

const SUBJECT_CHARS = 72

/** A commit's message, where the user gives none. */
export const defaultMessage = ({ description }: { readonly description: string }): string =>
  clip(firstLine(description), SUBJECT_CHARS)

/** A run of backticks that is longer than any in the text. */
export const longerRun = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least))

/** A code block that no text inside it can close. */
export const fenced = (language: string, code: string): string => {
  const fence = longerRun(code, 3)
  return `${fence}${language}\n${code}\n${fence}`
}

/** The media type of a picture that models can be shown, by its file's name. Null for any other file. */
export const imageTypeOf = (filename: string): string | null => {
  const ending = /\.(png|jpe?g|gif|webp)$/i.exec(filename)?.[1]?.toLowerCase()
  return ending ? `image/${ending === 'jpg' ? 'jpeg' : ending}` : null
}

/** A short text that changes when `text` does. It is no defence against someone who wants two to match. */
export const fingerprint = (text: string): string => {
  let [a, b] = [text.length, 1]
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), 16_777_619)
    b = (Math.imul(b, 33) + a + (a >>> 15)) | 0
  }
  return [a, b].map((half) => (half >>> 0).toString(36)).join('-')
}

/** A line for the shell, or a list of arguments, as it is shown. */
export const commandText = (command: string | readonly string[]): string =>
  [command].flat().join(' ')
