// Authorship notes in git-ai's open format, 3.0.0. They name agents and lines, and hold no prompts.

export interface NoteAuthor {
  readonly taskId: string
  readonly handoffIndex: number
  readonly tool: string
  /** The program's own id for the conversation. */
  readonly conversation: string
  readonly model: string | null
}

export interface AuthoredLine {
  readonly path: string
  readonly line: number
  readonly author: NoteAuthor
}

const KEY_CHARS = 14

/** `[3, 4, 5, 9]` gives `3-5,9`. */
const asRanges = (lines: readonly number[]): string =>
  lines
    .map((line, at) => {
      const [follows, leads] = [lines[at - 1] === line - 1, lines[at + 1] === line + 1]
      return follows ? (leads ? '' : `-${line}`) : `,${line}`
    })
    .join('')
    .slice(1)

/** Each file's lines must be in ascending order. `sha256` gives hex digits. */
export const authorshipNote = (
  commit: string,
  lines: readonly AuthoredLine[],
  sha256: (text: string) => string,
): string => {
  const sessions: Record<string, object> = {}
  const files = new Map<string, Map<string, number[]>>()
  for (const { path, line, author } of lines) {
    const { taskId, handoffIndex, tool, conversation: id, model } = author
    const session = `s_${sha256(`${tool}:${id}`).slice(0, KEY_CHARS)}`
    const key = `${session}::t_${sha256(`${taskId}:${handoffIndex}`).slice(0, KEY_CHARS)}`
    sessions[session] = {
      agent_id: { tool, id, model: model ?? 'unknown' },
      custom_attributes: { baton_task: taskId },
    }
    const entries = files.get(path) ?? new Map<string, number[]>()
    files.set(path, entries.set(key, entries.get(key) ?? []))
    entries.get(key)?.push(line)
  }
  const attestation = [...files].flatMap(([path, entries]) => [
    /[ \t\n]/.test(path) ? `"${path}"` : path,
    ...[...entries].map(([key, numbers]) => `  ${key} ${asRanges(numbers)}`),
  ])
  const metadata = {
    schema_version: 'authorship/3.0.0',
    base_commit_sha: commit,
    prompts: {},
    sessions,
  }
  return [...attestation, '---', JSON.stringify(metadata, null, 2), ''].join('\n')
}
