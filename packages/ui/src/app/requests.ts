// Remembers which page waits for each reply, and makes it safe to repeat a request whose reply was lost.
import { fingerprint, list, optionals, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineDrafts } from '../core/index.js'
import type { Call, Cmd, Reply, RouteName, Update } from '../core/index.js'

/** After this long, the same request is taken as a new one. */
const RETRY_MS = 10 * 60_000

/** Each of these would make a second task, or begin a second turn. */
const ONCE_ONLY: readonly RouteName[] = [
  'createTask',
  'adoptSession',
  'forkTask',
  'splitTask',
  'createRace',
  'planTask',
  'startTask',
  'resumeTask',
  'sendMessage',
  'answer',
]

/** No answer at all, or one from a proxy in front of Baton. */
const NO_ANSWER = [0, 502, 504]

const Unconfirmed = struct({ intent: t.string, key: t.string, body: t.unknown, atMs: t.number })

export interface Model {
  /** Random, so that no other tab makes the same keys. */
  readonly tabId: string
  readonly nowMs: number
  readonly keysMade: number
  readonly awaited: readonly { readonly request: object; readonly pageKey: string }[]
  /** The requests that Baton may or may not have carried out. */
  readonly unconfirmed: readonly t.TypeOf<typeof Unconfirmed>[]
}

export const init = { keysMade: 0, awaited: [], unconfirmed: [] }

/** A message is the same one if its text is, although a turn may have begun or ended since. */
const intentOf = (cmd: Call): string => {
  const content = cmd.route === 'sendMessage' ? cmd.request.body.text : cmd.request.body
  return fingerprint(JSON.stringify([cmd.route, cmd.request.params, content]))
}

const withKey = <M extends Model>(model: M, cmd: Call): readonly [M, Call] => {
  if (!ONCE_ONLY.includes(cmd.route)) return [model, cmd]
  const { tabId, keysMade, nowMs } = model
  const intent = intentOf(cmd)
  const recent = model.unconfirmed.filter(({ atMs }) => nowMs - atMs < RETRY_MS)
  const earlier = recent.find((it) => it.intent === intent)
  const sent = earlier ?? {
    intent,
    key: `${tabId}-${keysMade}`,
    body: cmd.request.body,
    atMs: nowMs,
  }
  // The cast is safe: a body with this intent was made for this route.
  const keyed = {
    ...cmd,
    request: { ...cmd.request, body: sent.body, idempotencyKey: sent.key },
  } as Call
  const unconfirmed = earlier ? recent : [...recent, sent]
  return [{ ...model, unconfirmed, keysMade: keysMade + 1 }, keyed]
}

/** Notes the calls among a page's commands. */
export const sentBy = <M extends Model>(pageKey: string, [model, cmds]: Update<M>): Update<M> =>
  cmds.reduce<Update<M>>(
    ([before, done], cmd: Cmd) => {
      if (cmd.type !== 'Call') return [before, [...done, cmd]]
      const [next, keyed] = withKey(before, cmd)
      const awaited = [...next.awaited, { request: keyed.request, pageKey }]
      return [{ ...next, awaited }, [...done, keyed]]
    },
    [model, []],
  )

/** Gives the key of the page that asked, or null if the app itself did. */
export const replied = <M extends Model>(model: M, reply: Reply): readonly [M, string | null] => {
  const { request, result } = reply
  const asked = model.awaited.find((it) => it.request === request)
  const isLost = result._tag === 'Left' && NO_ANSWER.includes(result.left.status)
  const awaited = model.awaited.filter((it) => it !== asked)
  const unconfirmed = model.unconfirmed.filter(
    ({ key }) => isLost || key !== request.idempotencyKey,
  )
  return [{ ...model, awaited, unconfirmed }, asked?.pageKey ?? null]
}

const Kept = optionals({ unconfirmed: list(Unconfirmed) })

export const drafts = defineDrafts<Pick<Model, 'unconfirmed'>, t.TypeOf<typeof Kept>>({
  key: () => 'baton.unconfirmed',
  codec: Kept,
  blank: init,
  read: (model) => model,
  write: (model, kept) => ({ ...model, ...kept }),
})
