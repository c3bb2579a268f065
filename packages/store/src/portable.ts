// What a store on another database needs, without SQLite.
export * from './paging.js'
export * from './rows.js'
export * from './shelved.js'
export type * from './store.js'
