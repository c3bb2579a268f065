import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

export type JsonSchema = Readonly<Record<string, unknown>>

/** The JSON Schema of a codec made here is that of `inner`, plus the keys of `extra`. */
export interface Annotation {
  readonly inner: t.Mixed | null
  readonly extra: JsonSchema
  readonly nullable?: boolean
}

const annotations = new WeakMap<t.Mixed, Annotation>()

export const annotationOf = (codec: t.Mixed): Annotation | undefined => annotations.get(codec)

const annotate = <C extends t.Mixed>(codec: C, annotation: Annotation): C => {
  annotations.set(codec, annotation)
  return codec
}

/** An object whose unknown fields are accepted and dropped. */
export const struct = <P extends t.Props>(props: P): t.ReadonlyC<t.ExactC<t.TypeC<P>>> =>
  t.readonly(t.exact(t.type(props, 'an object'), 'an object'), 'an object')

/** An object whose fields may all be left out. */
export const optionals = <P extends t.Props>(props: P): t.ExactC<t.PartialC<P>> =>
  t.exact(t.partial(props, 'an object'), 'an object')

/** An object with some required fields and some optional ones. */
export const fields = <A extends t.Props, B extends t.Props>(
  required: A,
  optional: B,
): t.IntersectionC<[ReturnType<typeof struct<A>>, ReturnType<typeof optionals<B>>]> =>
  t.intersection([struct(required), optionals(optional)], 'an object')

/** One member of a union that is tagged by `type`. */
export const tagged = <T extends string, P extends t.Props>(
  type: T,
  props: P,
): t.ReadonlyC<t.ExactC<t.TypeC<{ type: t.LiteralC<T> } & P>>> =>
  struct({ type: t.literal(type), ...props })

/** It stops at the first wrong item, since the errors of a million items would fill the memory. */
export const list = <C extends t.Mixed>(item: C): t.ReadonlyArrayC<C> => {
  const { name, is, encode } = t.readonlyArray(item, 'a list')
  const validate: t.ReadonlyArrayC<C>['validate'] = (value, context) => {
    if (!Array.isArray(value)) return t.failure(value, context)
    const items: t.TypeOf<C>[] = []
    for (const [index, each] of value.entries()) {
      const result = item.validate(each, t.appendContext(context, String(index), item, each))
      if (E.isLeft(result)) return result
      items.push(result.right)
    }
    return t.success(items)
  }
  return new t.ReadonlyArrayType(name, is, validate, encode, item)
}

/** Accepts each value for which `is` holds, and decodes it to that very value. */
export const fromGuard = <A>(name: string, is: t.Is<A>): t.Type<A> => {
  const validate: t.Validate<unknown, A> = (value, context) =>
    is(value) ? t.success(value) : t.failure(value, context)
  return new t.Type(name, is, validate, t.identity)
}

export const oneOf = <const V extends string>(...values: readonly V[]): t.Type<V> => {
  const is = (value: unknown): value is V => values.some((known) => known === value)
  const codec = fromGuard(`one of ${values.join(', ')}`, is)
  return annotate(codec, { inner: null, extra: { type: 'string', enum: values } })
}

/** A value that may be null. A missing one reads as null. */
export const nullable = <A, O>(inner: t.Type<A, O>): t.Type<A | null, O | null> => {
  const is = (value: unknown): value is A | null => value === null || inner.is(value)
  const validate: t.Validate<unknown, A | null> = (value, context) =>
    value === null || value === undefined ? t.success(null) : inner.validate(value, context)
  const encode = (value: A | null): O | null => (value === null ? null : inner.encode(value))
  const codec = new t.Type(inner.name, is, validate, encode)
  return annotate(codec, { inner, extra: {}, nullable: true })
}

/** Narrows a codec. `name` completes the sentence "… must be". */
export const refine = <A, O>(
  inner: t.Type<A, O>,
  name: string,
  holds: (value: A) => boolean,
  extra: JsonSchema = {},
): t.Type<A, O> => {
  const is = (value: unknown): value is A => inner.is(value) && holds(value)
  const validate: t.Validate<unknown, A> = (value, context) => {
    const result = inner.validate(value, context)
    return E.isLeft(result) || holds(result.right) ? result : t.failure(value, context)
  }
  return annotate(new t.Type(name, is, validate, inner.encode), { inner, extra })
}

/** A copy of `inner` that has `extra` in its JSON Schema, and may validate in another way. */
export const variantOf = <A, O>(
  inner: t.Type<A, O>,
  extra: JsonSchema,
  validate = inner.validate,
): t.Type<A, O> =>
  annotate(new t.Type(inner.name, inner.is, validate, inner.encode), { inner, extra })

/** For a field of `optionals` where null clears a setting. Unlike `nullable`, a missing one stays missing. */
export const clearable = <A, O>(inner: t.Type<A, O>): t.Type<A | null, O | null> => {
  const codec = nullable(inner)
  return variantOf(codec, {}, (value, context) =>
    value === undefined ? t.failure(value, context) : codec.validate(value, context),
  )
}

/** Adds the description that agents and API readers see. */
export const described = <A, O>(inner: t.Type<A, O>, description: string): t.Type<A, O> =>
  variantOf(inner, { description })

/** A value that reads as `fallback` when it is missing or null. */
export const withDefault = <A, O>(inner: t.Type<A, O>, fallback: NoInfer<A>): t.Type<A, O> =>
  variantOf(inner, { default: fallback }, (value, context) =>
    inner.validate(value ?? fallback, context),
  )
