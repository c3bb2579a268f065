// Makes all of a command visible, for the person who must allow it.

/** Characters that show as nothing, pass for a space, or reorder the text around them. */
const INVISIBLE = /(?![ \n\t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu
const BLANK_LINES = /\n(?:[ \t]*\n){2,}/g
const LONG_GAP = /[ \t]{40,}/g

const codeOf = (character: string): string =>
  `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`

/** Names each invisible character, and shortens the gaps that could push a part out of sight. */
export const revealHidden = (text: string): string =>
  text
    .replace(INVISIBLE, codeOf)
    .replace(LONG_GAP, (gap) => ` ⟨${gap.length} spaces⟩ `)
    .replace(BLANK_LINES, (gap) => `\n⟨${gap.split('\n').length - 2} blank lines⟩\n`)
