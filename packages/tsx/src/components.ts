import type { Element, WithChildren } from './element.js'
import type { TaskRef, TeamRef, WorkerRef } from './references.js'

const known = new Map<string, readonly string[]>()

/** Files are compiled without a type check, and a misspelt prop must not be passed over. */
export const propsByComponent: ReadonlyMap<string, readonly string[]> = known

/** A component only names its element. What it means is decided when the elements become the IR. */
const component = <Props extends object>(
  type: string,
  names: readonly (keyof Props & string)[],
): ((props: Props) => Element) => {
  known.set(type, names)
  return (props) => ({ type, props: Object.fromEntries(Object.entries(props)) })
}

interface Prompted extends WithChildren {
  /** Either this, or a `Prompt` child. */
  readonly prompt?: string
}

export const Command = component<
  WithChildren & {
    name: string
    description: string
    argumentHint?: string
    allowedTools?: string | readonly string[]
    folder?: string
    parallel?: boolean
  }
>('Command', [
  'name',
  'description',
  'argumentHint',
  'allowedTools',
  'folder',
  'parallel',
  'children',
])

export const Workflow = component<
  WithChildren & { name: string; team: TeamRef; description?: string; parallel?: boolean }
>('Workflow', ['name', 'team', 'description', 'parallel', 'children'])

export const Team = component<WithChildren & { team: TeamRef; description?: string }>('Team', [
  'team',
  'description',
  'children',
])

export const Teammate = component<
  Prompted & {
    worker: WorkerRef
    description: string
    model?: string
    mode?: string
    background?: boolean
  }
>('Teammate', ['worker', 'description', 'prompt', 'model', 'mode', 'background', 'children'])

export const Prompt = component<WithChildren>('Prompt', ['children'])

export const TaskPipeline = component<
  WithChildren & { title?: string; autoChain?: boolean; parallel?: boolean }
>('TaskPipeline', ['title', 'autoChain', 'parallel', 'children'])

export const TaskDef = component<
  Prompted & {
    task: TaskRef
    activeForm?: string
    blockedBy?: readonly TaskRef[]
    owner?: WorkerRef
  }
>('TaskDef', ['task', 'prompt', 'activeForm', 'blockedBy', 'owner', 'children'])

export const ShutdownSequence = component<{
  workers: readonly WorkerRef[]
  reason?: string
  cleanup?: boolean
  team?: TeamRef
  title?: string
}>('ShutdownSequence', ['workers', 'reason', 'cleanup', 'team', 'title'])
