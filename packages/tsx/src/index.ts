// `baton-orchestrator/tsx`. Everything here is kept working from release to release.
export * from './elements/components.js'
export type { Children } from './elements/element.js'
export * from './elements/references.js'
