// The compiler, for Baton's own commands. It is not public API.
export { toDocument } from './ir/document.js'
export type { Document } from './ir/types.js'
export { toWorkflow } from './output/workflow.js'
export { toMarkdown } from './output/markdown.js'
export type { TargetName } from './output/targets.js'
