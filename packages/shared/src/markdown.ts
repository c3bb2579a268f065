/** A run of backticks that is longer than any in the text. */
export const longerRun = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least))

/** A code block that no text inside it can close. */
export const fenced = (language: string, code: string): string => {
  const fence = longerRun(code, 3)
  return `${fence}${language}\n${code}\n${fence}`
}
