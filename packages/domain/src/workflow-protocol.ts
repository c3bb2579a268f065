// What the workflow SDK and the runner process need, without the rest of the domain.
export * from './workflows/journal.js'
export * from './workflows/runner-protocol.js'
export * from './worktrees/conflict-prompt.js'
