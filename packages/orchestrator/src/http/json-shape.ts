// Parsing needs far more memory than the text, and some code cannot follow any depth. So a body's
// shape is measured first, in one pass that keeps nothing.
import { limits } from '@baton/shared/internal'

const [QUOTE, BACKSLASH, COMMA] = Buffer.from('"\\,')
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('{}[]')

/** What is past the limits in a text of JSON, or null. */
export const findShapeProblem = (json: Uint8Array): string | null => {
  const maxValues = limits.jsonValues + Math.floor(json.length / limits.bytesPerJsonValue)
  let [depth, values, inString] = [0, 0, false]
  for (let at = 0; at < json.length; at++) {
    const byte = json[at]
    if (byte === QUOTE) inString = !inString
    else if (inString) at += Number(byte === BACKSLASH)
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--
    else if (byte === COMMA || byte === OPEN_OBJECT || byte === OPEN_LIST) {
      depth += Number(byte !== COMMA)
      if (depth > limits.jsonDepth)
        return `it is nested deeper than the limit of ${limits.jsonDepth}`
      if (++values > maxValues)
        return `it has more values than the limit of ${maxValues} for its size`
    }
  }
  return null
}
