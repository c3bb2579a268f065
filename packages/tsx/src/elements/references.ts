// Two references with the same name are still two things: they compare by identity.

export interface TaskRef {
  readonly kind: 'task'
  readonly subject: string
  readonly name: string
}

export interface WorkerRef {
  readonly kind: 'worker'
  readonly name: string
  readonly type: string
  readonly model?: string
}

export interface TeamRef {
  readonly kind: 'team'
  readonly name: string
  readonly members?: readonly WorkerRef[]
}

export const AgentType = {
  Bash: 'Bash',
  Explore: 'Explore',
  Plan: 'Plan',
  GeneralPurpose: 'general-purpose',
} as const

export const Model = { Haiku: 'haiku', Sonnet: 'sonnet', Opus: 'opus' } as const

const NAME_CHARS = 15

/** Files are compiled without a type check, so a missing argument is caught here. */
const requireText = (value: unknown, what: string): string => {
  if (typeof value !== 'string' || value.trim() === '')
    throw new Error(`${what} must be text that is not empty`)
  return value
}

export const defineTask = (subject: string, name?: string): TaskRef => {
  const start = [...requireText(subject, 'The subject of defineTask')].slice(0, NAME_CHARS).join('')
  if (name !== undefined)
    return { kind: 'task', subject, name: requireText(name, 'The name of defineTask') }
  const slug = start.toLowerCase().replace(/\s+/g, '-').replace(/-+$/, '')
  return { kind: 'task', subject, name: slug }
}

/** `type` is one of `AgentType`, or any agent's name. */
export const defineWorker = (name: string, type: string, model?: string): WorkerRef => ({
  kind: 'worker',
  name: requireText(name, 'The name of defineWorker'),
  type: requireText(type, 'The type of defineWorker'),
  model,
})

export const defineTeam = (name: string, members?: readonly WorkerRef[]): TeamRef => ({
  kind: 'team',
  name: requireText(name, 'The name of defineTeam'),
  members,
})
