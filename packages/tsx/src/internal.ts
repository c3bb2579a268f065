// The compiler, for Baton's own commands. It is not promised to other programs.
export { toDocument } from './ir/document.js'
export { toWorkflow } from './output/graph.js'
export { toMarkdown } from './output/markdown.js'
export type { TargetName } from './output/targets.js'
