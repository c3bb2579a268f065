// Keeps the browser's storage in step with the model's drafts.

/** `found` is told what is stored under a key when that key first appears, before anything is written to it. */
export const draftKeeper = (
  found: (key: string, text: string) => void,
): ((drafts: ReadonlyMap<string, string>) => void) => {
  let known: ReadonlyMap<string, string> = new Map()
  return (drafts) => {
    const before = known
    known = drafts
    for (const [key, text] of drafts) {
      if (!before.has(key) || before.get(key) === text) continue
      if (text) localStorage.setItem(key, text)
      else localStorage.removeItem(key)
    }
    for (const key of drafts.keys())
      if (!before.has(key)) found(key, localStorage.getItem(key) ?? '')
  }
}
