import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

type Decoder<A> = t.Decoder<unknown, A>
type Decoded<A> = E.Either<string, A>

const MAX_ERRORS = 3
const MAX_SHOWN_CHARS = 60

const plainNames: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  UnknownRecord: 'an object',
}

const isCombination = (entry: t.ContextEntry | undefined): boolean =>
  entry?.type instanceof t.UnionType || entry?.type instanceof t.IntersectionType

/** A path such as `plan.steps[2]`. io-ts also lists each member of a union, which is left out. */
const pathOf = (context: t.Context): string =>
  context
    .filter((_, index) => index > 0 && !isCombination(context[index - 1]))
    .map(({ key }) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '')

const show = (value: unknown): string => {
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : 'a list'
  if (typeof value === 'object' && value !== null) return 'an object'
  const text = typeof value === 'string' ? JSON.stringify(value) : String(value)
  return text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}…` : text
}

const describe = ({ context, value }: t.ValidationError, subject: string): string => {
  const name = context.at(-1)?.type.name ?? 'something else'
  const expected = plainNames[name] ?? name
  const place = pathOf(context) || subject
  return value === undefined
    ? `${place} is missing: it must be ${expected}`
    : `${place} must be ${expected}, not ${show(value)}`
}

/** Decodes a value, or says which fields are wrong. `subject` names the value as a whole. */
export const decode = <A>(codec: Decoder<A>, value: unknown, subject = 'the value'): Decoded<A> =>
  E.mapLeft((errors: t.Errors) =>
    [...new Set(errors.slice(0, MAX_ERRORS).map((error) => describe(error, subject)))].join('; '),
  )(codec.decode(value))

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error)

export const parseJson = (text: string): E.Either<string, unknown> =>
  E.tryCatch((): unknown => JSON.parse(text), messageOf)

/** For text that need not be JSON, such as a line of a program's output. */
export const jsonOrNull = (text: string): unknown => E.getOrElseW(() => null)(parseJson(text))

export const decodeJson = <A>(codec: Decoder<A>, text: string, subject?: string): Decoded<A> => {
  const parsed = parseJson(text)
  return E.isLeft(parsed) ? parsed : decode(codec, parsed.right, subject)
}

/** Decodes a value, and gives null in place of an error. */
export const match = <A>(codec: Decoder<A>, value: unknown): A | null => {
  const result = codec.decode(value)
  return E.isRight(result) ? result.right : null
}
