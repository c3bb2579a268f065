export { ForgeSettings, issueNumberIn, parseRemote } from './address.js'
export { createForgeFinder, type ForgeFinder, type ForgeRequest } from './find.js'
export type * from './forge.js'
