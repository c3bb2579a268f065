import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { annotationOf, type JsonSchema } from './combinators.js'

/**
 * The JSON Schema (2020-12) of what a codec accepts, so that codecs stay the only schema. A part of
 * it that is in `refs` becomes that reference.
 */
export const toJsonSchema = (codec: t.Mixed, refs?: ReadonlyMap<t.Mixed, string>): JsonSchema => {
  const partSchema = (part: t.Mixed): JsonSchema =>
    refs?.has(part) ? { $ref: refs.get(part) } : toJsonSchema(part, refs)
  const objectSchema = (props: t.Props, partial: boolean): JsonSchema => {
    const fields = Object.entries(props)
    const needed = fields.filter(([, part]) => !partial && E.isLeft(part.decode(undefined)))
    const properties = Object.fromEntries(fields.map(([name, part]) => [name, partSchema(part)]))
    const required = needed.map(([name]) => name)
    return { type: 'object', properties, ...(required.length > 0 && { required }) }
  }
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
  if (codec instanceof t.ReadonlyType || codec instanceof t.ExactType) return partSchema(codec.type)
  if (codec instanceof t.RefinementType) return partSchema(codec.type)
  if (codec instanceof t.InterfaceType) return objectSchema(codec.props, false)
  if (codec instanceof t.PartialType) return objectSchema(codec.props, true)
  if (codec instanceof t.ReadonlyArrayType || codec instanceof t.ArrayType)
    return { type: 'array', items: partSchema(codec.type) }
  if (codec instanceof t.DictionaryType)
    return { type: 'object', additionalProperties: partSchema(codec.codomain) }
  if (codec instanceof t.UnionType) return { anyOf: codec.types.map(partSchema) }
  if (codec instanceof t.IntersectionType) return { allOf: codec.types.map(partSchema) }
  throw new Error(`The codec "${codec.name}" has no JSON Schema. Annotate it.`)
}
