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
} from './components.js'
export type { Children } from './element.js'
export { AgentType, defineTask, defineTeam, defineWorker, Model } from './references.js'
export type { TaskRef, TeamRef, WorkerRef } from './references.js'
