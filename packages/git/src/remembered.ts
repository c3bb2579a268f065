// Remembers what git has answered, for as long as the files that it read stay as they were.
import { statSync } from 'node:fs'
import * as E from 'fp-ts/lib/Either.js'

const MOST_ANSWERS = 100

export interface Question<A> {
  /** All that the answer depends on, apart from files. */
  readonly key: string
  /** The files and folders that it depends on, whether or not they exist. Null if those are not known. */
  readonly files: (lastAnswer?: A) => readonly string[] | null
  readonly ask: () => Promise<A>
}

const stampOf = (path: string): string => {
  const file = E.tryCatch(() => statSync(path, { throwIfNoEntry: false }), String)
  return `${path} ${E.isLeft(file) ? file.left : `${file.right?.ino} ${file.right?.ctimeMs}`}`
}

/** The files are looked at before git is asked, so a change while it runs has it asked again. */
export const rememberAnswers = <A>(): ((question: Question<A>) => Promise<A>) => {
  const known = new Map<string, { readonly stamp: string | undefined; readonly answer: A }>()
  return async ({ key, files, ask }) => {
    const last = known.get(key)
    const stamp = files(last?.answer)?.map(stampOf).join('\0')
    if (last && stamp !== undefined && stamp === last.stamp) return last.answer
    const answer = await ask()
    if (known.size >= MOST_ANSWERS) known.clear()
    known.set(key, { stamp, answer })
    return answer
  }
}
