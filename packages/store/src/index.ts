export { lockFile } from './file-lock.js'
export { openSqliteStore } from './sqlite/sqlite-store.js'
export type * from './store.js'
