export type Address =
  | { readonly page: 'board' | 'new-task' | 'agents' | 'workflows' | 'missing' }
  | { readonly page: 'task' | 'chat'; readonly id: string }

export const addressOf = (path: string): Address => {
  const [first, id, ...rest] = path.split('/').filter(Boolean)
  if (first === undefined) return { page: 'board' }
  if (first === 'new' && id === undefined) return { page: 'new-task' }
  if ((first === 'agents' || first === 'workflows') && id === undefined) return { page: first }
  if (first === 'tasks' && id !== undefined && rest.length === 0) return { page: 'task', id }
  if (first === 'tasks' && id !== undefined && rest.join('/') === 'chat')
    return { page: 'chat', id }
  return { page: 'missing' }
}

export const taskPath = (id: string): string => `/tasks/${encodeURIComponent(id)}`

export const chatPath = (id: string): string => `${taskPath(id)}/chat`

/** Where a task opens. */
export const homeOf = ({ id, isChat }: { id: string; isChat: boolean }): string =>
  isChat ? chatPath(id) : taskPath(id)
