export const taskPath = (id: string): string => `/tasks/${encodeURIComponent(id)}`

export const chatPath = (id: string): string => `${taskPath(id)}/chat`

export const changesPath = (id: string, handoffIndex: number | null = null): string =>
  `${taskPath(id)}/changes${handoffIndex === null ? '' : `/${handoffIndex}`}`

export const comparePath = (id: string): string => `${taskPath(id)}/compare`

/** A chat opens on its Chat tab, and any other task on its Overview. */
export const mainPathOf = ({ id, isChat }: { id: string; isChat: boolean }): string =>
  isChat ? chatPath(id) : taskPath(id)
