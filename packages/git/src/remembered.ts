// Remembers what git has answered, for as long as the files that it read stay as they were.
import { statSync } from 'node:fs'
import * as E from 'fp-ts/lib/Either.js'

const MOST_ANSWERS = 100
/** Some file systems keep a file's time only to the second, or to two. */
const COARSE_TIME_MS = 2000

export interface Question<A> {
  /** All that the answer depends on, apart from files. */
  readonly key: string
  /** The files and folders that it depends on, whether or not they exist. Null if those are not known. */
  readonly files: (lastAnswer?: A) => readonly string[] | null
  readonly ask: () => Promise<A>
}

/** Null for a file that could change again without showing it. */
const stampOf = (path: string): string | null => {
  const found = E.tryCatch(() => statSync(path, { throwIfNoEntry: false }), String)
  if (E.isLeft(found) || !found.right) return `${path} ${E.isLeft(found) ? found.left : 'missing'}`
  const { ino, ctimeMs } = found.right
  const hasWholeSeconds = ctimeMs % 1000 === 0
  return hasWholeSeconds && Date.now() - ctimeMs < COARSE_TIME_MS
    ? null
    : `${path} ${ino} ${ctimeMs}`
}

/** The files are looked at before git is asked, so a change while it runs has it asked again. */
export const rememberAnswers = <A>(): ((question: Question<A>) => Promise<A>) => {
  const known = new Map<string, { readonly stamp: string | undefined; readonly answer: A }>()
  return async ({ key, files, ask }) => {
    const last = known.get(key)
    const stamps = files(last?.answer)?.map(stampOf)
    const stamp = stamps?.includes(null) ? undefined : stamps?.join('\0')
    if (last && stamp !== undefined && stamp === last.stamp) return last.answer
    const answer = await ask()
    if (known.size >= MOST_ANSWERS) known.clear()
    known.set(key, { stamp, answer })
    return answer
  }
}
