/** A key as `app/actions.ts` names it, such as `?` or `Mod+k`. */
export const keyName = ({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string =>
  [
    (ctrlKey || metaKey) && 'Mod',
    altKey && 'Alt',
    // A character already says whether Shift was held.
    shiftKey && key.length > 1 && 'Shift',
    key,
  ]
    .filter(Boolean)
    .join('+')

export const isTyping = ({ target }: KeyboardEvent): boolean =>
  target instanceof Element &&
  target.matches('textarea, select, input:not([type=checkbox], [type=radio])')

/** The browser itself closes these at Esc. */
export const hasPopUp = (): boolean =>
  document.querySelector('dialog[open], :popover-open') !== null
