// Writes JavaScript source. Each literal evaluates to exactly the text that it was made from.

const unicodeEscape = (char: string): string =>
  `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`

/** Backticks are escaped too, since Claude Code runs what follows a `!` and a backtick. */
export const string = (text: string): string =>
  JSON.stringify(text).replace(/[\u2028\u2029]|`(?=``)|(?<=``|!)`|(?<=`)`(?=`)/g, unicodeEscape)

/** Keeps a prompt's line breaks readable. CR is escaped, since a template reads it as LF. */
export const template = (text: string): string =>
  `\`${text.replace(/\\|`|\$(?=\{)/g, '\\$&').replace(/[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029]|(?<=\s)!$/gu, unicodeEscape)}\``

/** Values are already JavaScript. A null one is left out. */
export type Fields = Readonly<Record<string, string | null>>

const pairs = (fields: Fields): readonly string[] =>
  Object.entries(fields).flatMap(([key, value]) => (value === null ? [] : `${key}: ${value}`))

export const object = (fields: Fields): string => `{ ${pairs(fields).join(', ')} }`

export const call = (name: string, fields: Fields): string => `${name}(${object(fields)})`

export const multilineCall = (name: string, fields: Fields): string =>
  `${name}({\n  ${pairs(fields).join(',\n  ')}\n})`

export const optionalString = (text: string | null | undefined): string | null =>
  text ? string(text) : null
