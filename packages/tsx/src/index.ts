// `baton-orchestrator/tsx`. Everything here is kept working from release to release.
export {
  Command,
  Prompt,
  ShutdownSequence,
  TaskDef,
  TaskPipeline,
  Team,
  Teammate,
  Workflow,
} from './elements/components.js'
export type { Children } from './elements/element.js'
export { AgentType, defineTask, defineTeam, defineWorker, Model } from './elements/references.js'
export type { TaskRef, TeamRef, WorkerRef } from './elements/references.js'
