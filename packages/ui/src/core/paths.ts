export const taskPath = (id: string): string => `/tasks/${encodeURIComponent(id)}`

export const chatPath = (id: string): string => `${taskPath(id)}/chat`

export const changesPath = (id: string, handoffIndex: number | null = null): string =>
  `${taskPath(id)}/changes${handoffIndex === null ? '' : `/${handoffIndex}`}`

export const panels = ['changes', 'timeline', 'preview', 'terminal'] as const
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
  /** The handoff whose changes show. Null for the whole task's. */
  readonly handoffIndex: number | null
}

/** Null for an address that is not the workspace's. */
export const placeAt = (path: string): Place | null => {
  const rest = path.split('/').filter(Boolean).slice(2).join('/')
  const [isChanges, index] = /^changes\/(\d{1,9})$/.exec(rest) ?? []
  if (isChanges) return { tab: 'changes', handoffIndex: Number(index) }
  const tab = [...panels, 'chat' as const].find((it) => it === rest)
  return tab || rest === '' ? { tab: tab ?? null, handoffIndex: null } : null
}

export const racePath = (id: string): string => `/races/${encodeURIComponent(id)}`
