import type { Element, WithChildren } from './element.js'
import type { TaskRef, TeamRef, WorkerRef } from './references.js'

/** A component only names its element. ir/props.ts checks the props at run time. */
const component =
  <Props extends object>(type: string): ((props: Props) => Element) =>
  (props) => ({ type, props: Object.fromEntries(Object.entries(props)) })

interface WithPrompt extends WithChildren {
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
>('Command')

export const Workflow = component<
  WithChildren & { name: string; team: TeamRef; description?: string; parallel?: boolean }
>('Workflow')

export const Team = component<WithChildren & { team: TeamRef; description?: string }>('Team')

export const Teammate = component<
  WithPrompt & {
    worker: WorkerRef
    description: string
    model?: string
    mode?: string
    background?: boolean
  }
>('Teammate')

export const Prompt = component<WithChildren>('Prompt')

export const TaskPipeline = component<
  WithChildren & { title?: string; autoChain?: boolean; parallel?: boolean }
>('TaskPipeline')

export const TaskDef = component<
  WithPrompt & {
    task: TaskRef
    activeForm?: string
    blockedBy?: readonly TaskRef[]
    owner?: WorkerRef
  }
>('TaskDef')

export const ShutdownSequence = component<{
  workers: readonly WorkerRef[]
  reason?: string
  cleanup?: boolean
  team?: TeamRef
  title?: string
}>('ShutdownSequence')
