// A plan's list as one text to edit: an item a line, and an indented line continues the one before.

const textOf = (item: string): string => item.replace(/\r?\n/g, '\n  ')

export const listToText = (items: readonly string[]): string => items.map(textOf).join('\n')

/** A number is a bullet only if it counts the items, so "2024. was the last release" keeps its year. */
const withoutBullet = (text: string, at: number): string =>
  text.replace(new RegExp(`^([-*•]|${at + 1}[.)])\\s+`), '')

/** An item that was not edited stays exactly as it is in `original`. */
export const textToList = (text: string, original: readonly string[]): readonly string[] => {
  if (text === listToText(original)) return original
  return text
    .split(/\n(?! {2}|\t)/)
    .filter((piece) => piece.trim() !== '')
    .map(
      (piece, at) =>
        original.find((item) => textOf(item) === piece) ??
        withoutBullet(piece.trim(), at).replace(/\n( {2}|\t)/g, '\n'),
    )
}
