export type Address =
  | { readonly page: 'board' | 'new-task' | 'agents' | 'workflows' | 'workers' | 'missing' }
  | { readonly page: 'task' | 'chat'; readonly id: string }
  | { readonly page: 'changes'; readonly id: string; readonly handoffIndex: number | null }
  | { readonly page: 'compare'; readonly id: string }

export const addressOf = (path: string): Address => {
  const [first, id, ...rest] = path.split('/').filter(Boolean)
  if (first === undefined) return { page: 'board' }
  if (first === 'new' && id === undefined) return { page: 'new-task' }
  if ((first === 'agents' || first === 'workflows' || first === 'workers') && id === undefined)
    return { page: first }
  if (first !== 'tasks' || id === undefined) return { page: 'missing' }
  const view = rest.join('/')
  if (view === '') return { page: 'task', id }
  if (view === 'chat' || view === 'compare') return { page: view, id }
  if (/^changes(\/\d{1,9})?$/.test(view))
    return { page: 'changes', id, handoffIndex: rest[1] ? Number(rest[1]) : null }
  return { page: 'missing' }
}

export const taskPath = (id: string): string => `/tasks/${encodeURIComponent(id)}`

export const chatPath = (id: string): string => `${taskPath(id)}/chat`

export const changesPath = (id: string, handoffIndex: number | null = null): string =>
  `${taskPath(id)}/changes${handoffIndex === null ? '' : `/${handoffIndex}`}`

export const comparePath = (id: string): string => `${taskPath(id)}/compare`

/** Where a task opens. */
export const homeOf = ({ id, isChat }: { id: string; isChat: boolean }): string =>
  isChat ? chatPath(id) : taskPath(id)
