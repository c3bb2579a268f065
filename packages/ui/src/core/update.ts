// What an update is given (messages) and what it asks for (commands). Both are plain data.
import type {
  HistoryEvent,
  KnownStreamEvent,
  ReplyOf,
  RequestOf,
  Result,
  Routes,
} from '@baton/shared'

export type RouteName = keyof Routes

type Request<Name extends RouteName> = RequestOf<Routes[Name]>

export type ReplyTo<Name extends RouteName> = ReplyOf<Routes[Name]>

export type Call<Names extends RouteName = RouteName> = {
  [Name in Names]: { readonly type: 'Call'; readonly route: Name; readonly request: Request<Name> }
}[Names]

export interface Upload {
  readonly filename: string
  readonly file: Blob
}

export type Cmd =
  | Call
  | { readonly type: 'Navigate'; readonly path: string }
  | { readonly type: 'Copy'; readonly key: string; readonly text: string }
  | { readonly type: 'Focus'; readonly id: string; readonly caret?: number }
  // Scrolls an element into view, and leaves the focus where it is.
  | { readonly type: 'Reveal'; readonly id: string }
  | { readonly type: 'Upload'; readonly taskId: string; readonly uploads: readonly Upload[] }
  | { readonly type: 'Download'; readonly taskId: string; readonly filename: string }
  | { readonly type: 'SaveFile'; readonly filename: string; readonly text: string }
  | { readonly type: 'Import'; readonly file: Blob }
  // The browser's localStorage. Writing an empty text removes the key.
  | { readonly type: 'WriteStorage'; readonly key: string; readonly text: string }
  | { readonly type: 'ReadStorage'; readonly key: string }
  | { readonly type: 'Wait'; readonly key: string; readonly ms: number }
  | { readonly type: 'Announce'; readonly text: string }
  | { readonly type: 'SetNotifying'; readonly notifying: boolean }
  | Readonly<{ type: 'Notify'; title: string; body: string; path: string }>

export const call = <Name extends RouteName>(route: Name, request: Request<Name>): Call<Name> => ({
  type: 'Call',
  route,
  request,
})

/** A reply carries its request, so that an update can recognise a stale reply and ignore it. */
export type Reply<Names extends RouteName = RouteName> = {
  [Name in Names]: {
    readonly type: 'Replied'
    readonly route: Name
    readonly request: Request<Name>
    readonly result: Result<ReplyTo<Name>>
  }
}[Names]

/** The messages that come from the runtime, not from a view. The open page receives them all. */
export type RuntimeMsg =
  | Reply
  // The event stream is open, so data that is loaded from here on misses no change.
  | { readonly type: 'Connected' }
  // The user has come to the page, or to another of its addresses.
  | { readonly type: 'Arrived'; readonly path: string }
  // A page that was left is kept, and still gets the replies to its requests.
  | { readonly type: 'Left' }
  | { readonly type: 'Streamed'; readonly event: KnownStreamEvent }
  | { readonly type: 'Ticked'; readonly nowMs: number }
  // Esc, wherever the focus is, unless a control has used the key itself.
  | { readonly type: 'PressedEscape' }
  | { readonly type: 'Waited'; readonly key: string }
  | { readonly type: 'StorageRead'; readonly key: string; readonly text: string }
  | { readonly type: 'Uploaded'; readonly taskId: string; readonly failures: readonly string[] }

export const isReply = <Name extends RouteName>(
  msg: RuntimeMsg,
  route: Name,
): msg is Extract<Reply, { route: Name }> => msg.type === 'Replied' && msg.route === route

/** What the server answered, if `msg` is a successful reply from `route`. */
export const successOf = <R extends RouteName>(msg: RuntimeMsg, route: R): ReplyTo<R> | null =>
  isReply(msg, route) && msg.result._tag === 'Right' ? msg.result.right : null

/** Whether `msg` refuses a save, because what it would replace has changed. */
export const isStaleSave = (msg: RuntimeMsg, route: RouteName): boolean =>
  isReply(msg, route) && msg.result._tag === 'Left' && msg.result.left.status === 412

export const historyEventOf = (msg: RuntimeMsg): HistoryEvent | null =>
  msg.type === 'Streamed' && msg.event.kind === 'history' ? msg.event.data : null

export type Update<Model> = readonly [Model, readonly Cmd[]]
