import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { annotationOf, type JsonSchema } from './combinators.js'

const objectSchema = (
  props: t.Props,
  partial: boolean,
  partSchema: (codec: t.Mixed) => JsonSchema,
): JsonSchema => {
  const fields = Object.entries(props)
  const needed = fields.filter(([, codec]) => !partial && E.isLeft(codec.decode(undefined)))
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map(([name, codec]) => [name, partSchema(codec)])),
    ...(needed.length > 0 && { required: needed.map(([name]) => name) }),
  }
}

/**
 * The JSON Schema (2020-12) of what a codec accepts, so that codecs stay the only schema. A part of
 * it that is in `refs` becomes that reference.
 */
export const toJsonSchema = (codec: t.Mixed, refs?: ReadonlyMap<t.Mixed, string>): JsonSchema => {
  const partSchema = (part: t.Mixed): JsonSchema =>
    refs?.has(part) ? { $ref: refs.get(part) } : toJsonSchema(part, refs)
  const note = annotationOf(codec)
  if (note) {
    const schema = { ...(note.inner && partSchema(note.inner)), ...note.extra }
    return note.nullable ? { anyOf: [schema, { type: 'null' }] } : schema
  }
  if (codec instanceof t.StringType) return { type: 'string' }
  if (codec instanceof t.NumberType) return { type: 'number' }
  if (codec instanceof t.BooleanType) return { type: 'boolean' }
  if (codec instanceof t.NullType) return { type: 'null' }
  if (codec instanceof t.UnknownType) return {}
  if (codec instanceof t.AnyDictionaryType) return { type: 'object' }
  if (codec instanceof t.LiteralType) return { const: codec.value }
  if (codec instanceof t.KeyofType) return { enum: Object.keys(codec.keys) }
  if (
    codec instanceof t.ReadonlyType ||
    codec instanceof t.ExactType ||
    codec instanceof t.RefinementType
  )
    return partSchema(codec.type)
  if (codec instanceof t.InterfaceType) return objectSchema(codec.props, false, partSchema)
  if (codec instanceof t.PartialType) return objectSchema(codec.props, true, partSchema)
  if (codec instanceof t.ReadonlyArrayType || codec instanceof t.ArrayType)
    return { type: 'array', items: partSchema(codec.type) }
  if (codec instanceof t.DictionaryType)
    return { type: 'object', additionalProperties: partSchema(codec.codomain) }
  if (codec instanceof t.UnionType) return { anyOf: codec.types.map(partSchema) }
  if (codec instanceof t.IntersectionType) return { allOf: codec.types.map(partSchema) }
  throw new Error(`The codec "${codec.name}" has no JSON Schema. Annotate it.`)
}
