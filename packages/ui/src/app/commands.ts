// What an update can ask the runtime to do, and what comes back. All of it is plain data.
import type { KnownStreamEvent, ReplyOf, RequestOf, Result, Routes } from '@baton/shared'

export type RouteName = keyof Routes

export interface CallOf<Name extends RouteName> {
  readonly type: 'Call'
  readonly route: Name
  readonly request: RequestOf<Routes[Name]>
}

/** It repeats the request, so that an update can tell the reply that it wants from a stale one. */
export interface ReplyTo<Name extends RouteName> {
  readonly type: 'Replied'
  readonly route: Name
  readonly request: RequestOf<Routes[Name]>
  readonly result: Result<ReplyOf<Routes[Name]>>
}

export type Call<Names extends RouteName = RouteName> = { [Name in Names]: CallOf<Name> }[Names]
export type Reply<Names extends RouteName = RouteName> = { [Name in Names]: ReplyTo<Name> }[Names]

export interface Upload {
  readonly filename: string
  readonly file: Blob
}

export type Cmd =
  | Call
  | { readonly type: 'Navigate'; readonly path: string }
  | { readonly type: 'SaveToken'; readonly token: string }
  | { readonly type: 'Copy'; readonly key: string; readonly text: string }
  | { readonly type: 'Focus'; readonly id: string }
  | { readonly type: 'Upload'; readonly taskId: string; readonly uploads: readonly Upload[] }
  | { readonly type: 'Download'; readonly taskId: string; readonly filename: string }
  | { readonly type: 'SaveFile'; readonly filename: string; readonly text: string }
  | { readonly type: 'Import'; readonly file: Blob }
  // The browser's own storage, which outlasts a reload. An empty text forgets the key.
  | { readonly type: 'Remember'; readonly key: string; readonly text: string }
  | { readonly type: 'Recall'; readonly key: string }
  | { readonly type: 'Announce'; readonly text: string }
  | { readonly type: 'SetNotifying'; readonly notifying: boolean }
  | {
      readonly type: 'Notify'
      readonly title: string
      readonly body: string
      readonly path: string
    }

/** What the world tells whichever page is showing. */
export type News =
  | Reply
  // The event stream is open, so anything loaded from now on misses no change.
  | { readonly type: 'Connected' }
  | { readonly type: 'Streamed'; readonly event: KnownStreamEvent }
  | { readonly type: 'Ticked'; readonly nowMs: number }
  | { readonly type: 'Recalled'; readonly key: string; readonly text: string }
  | { readonly type: 'Uploaded'; readonly taskId: string; readonly failures: readonly string[] }

export type Update<Model> = readonly [Model, readonly Cmd[]]

export const call = <Name extends RouteName>(
  route: Name,
  request: RequestOf<Routes[Name]>,
): Call<Name> => ({
  type: 'Call',
  route,
  request,
})
