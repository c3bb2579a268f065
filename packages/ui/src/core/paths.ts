export const taskPath = (id: string): string => `/tasks/${encodeURIComponent(id)}`

export const chatPath = (id: string): string => `${taskPath(id)}/chat`

export const changesPath = (id: string, handoffIndex: number | null = null): string =>
  `${taskPath(id)}/changes${handoffIndex === null ? '' : `/${handoffIndex}`}`

export const panels = ['changes', 'timeline', 'preview', 'terminal', 'bisect'] as const
export type Panel = (typeof panels)[number]

export const panelPath = (id: string, panel: Panel): string => `${taskPath(id)}/${panel}`

/** Where the browser keeps what the user has typed for a task. */
export const taskDraftsKey = (id: string): string => `baton.drafts.${id}`

export const comparePath = (id: string): string => `${taskPath(id)}/compare`

/** A chat opens on its two panes, and any other task on its transcript. */
export const mainPathOf = ({ id, isChat }: { id: string; isChat: boolean }): string =>
  isChat ? chatPath(id) : taskPath(id)

export interface Place {
  /** Null where the address names none. A wide window then shows the panel that was last used. */
  readonly tab: Panel | 'chat' | null
  /** The handoff whose changes show, or that the timeline opens. Null for the whole task. */
  readonly handoffIndex: number | null
  /** The event that the transcript goes to. */
  readonly eventId?: number
}

/** Null for an address that is not the workspace's. */
export const placeAt = (path: string): Place | null => {
  const rest = path.split('/').filter(Boolean).slice(2).join('/')
  const [, part, number] = /^(changes|timeline|activity)\/(\d{1,15})$/.exec(rest) ?? []
  if (part === 'changes' || part === 'timeline') return { tab: part, handoffIndex: Number(number) }
  if (part) return { tab: null, handoffIndex: null, eventId: Number(number) }
  const tab = [...panels, 'chat' as const].find((it) => it === rest)
  return tab || rest === '' ? { tab: tab ?? null, handoffIndex: null } : null
}

export const racePath = (id: string): string => `/races/${encodeURIComponent(id)}`

export const replayPath = (id: string): string => `/replays/${encodeURIComponent(id)}`

export const handoffPath = (id: string, handoffIndex: number | null): string =>
  handoffIndex === null ? taskPath(id) : `${panelPath(id, 'timeline')}/${handoffIndex}`

const toSegment = (text: string): string => encodeURIComponent(text.replace(/\p{Surrogate}/gu, ''))

export const fromSegment = (segment: string): string => {
  try {
    return decodeURIComponent(segment)
  } catch {
    return segment
  }
}

export const searchPath = (text: string): string => `/search/${toSegment(`q=${text}`)}`

/** `source` is a repository, or `task:ID` for a task's own files. */
export const filePath = (source: string, path: string): string =>
  `/files/${toSegment(source)}/${toSegment(path)}`
