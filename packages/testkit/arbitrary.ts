import fc from 'fast-check'

const text = fc.string({ unit: 'binary', maxLength: 12 })

/** Values of a codec, made from its JSON Schema, so that this also holds the schema to the codec. */
export const valuesOf = (schema) => {
  if ('const' in schema) return fc.constant(schema.const)
  if (schema.enum) return fc.constantFrom(...schema.enum)
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map(valuesOf))
  if (schema.allOf)
    return fc.tuple(...schema.allOf.map(valuesOf)).map((parts) => Object.assign({}, ...parts))
  if (schema.format === 'date-time')
    return fc.nat().map((seconds) => new Date(seconds * 1000).toISOString())
  if (schema.pattern) return fc.stringMatching(RegExp(schema.pattern))
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([key, it]) => [key, valuesOf(it)])
    return fc.record(Object.fromEntries(fields), { noNullPrototype: true })
  }
  if (!schema.type) return text
  const key = fc.constantFrom('agentName', 'é', '', 'a.b')
  return {
    null: () => fc.constant(null),
    boolean: () => fc.boolean(),
    integer: () => fc.integer({ min: schema.minimum }),
    number: () => fc.double({ min: 0.001, max: 1e9, noNaN: true }),
    string: () => (schema.minLength ? text.map((it) => `x${it}`) : text),
    array: () => fc.array(valuesOf(schema.items), { maxLength: 3 }),
    object: () => fc.dictionary(key, text, { noNullPrototype: true }),
  }[schema.type]()
}
