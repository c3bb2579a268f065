/**
 * Runs `draw`. If that replaces or moves the focused control, the one with its id gets the focus and
 * the caret. With none, the keyboard goes on from the top of the page's content.
 */
export const keepingFocus = (draw: () => void): void => {
  const focused = document.activeElement
  const caret = focused instanceof HTMLTextAreaElement ? focused.selectionStart : null
  draw()
  if (!focused || focused === document.body || document.activeElement !== document.body) return
  const heir = (focused.id && document.getElementById(focused.id)) || document.querySelector('main')
  if (heir instanceof HTMLTextAreaElement) heir.setSelectionRange(caret, caret)
  heir?.focus({ preventScroll: true })
}
