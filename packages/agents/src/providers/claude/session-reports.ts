// Tells the host about the conversation: its id, its model, and how full its context is.
import { match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { contextUse } from '../../turn/activity.js'
import { modelOf } from '../../turn/model-name.js'
import type { Turn } from '../../turn/turn.js'
import type { Channel } from './channel.js'
import { Settings, type SystemEventOf } from './messages.js'
import { serverNotices } from './notices.js'

const ContextUsage = struct({ totalTokens: t.number, maxTokens: t.number })

interface SessionReporter {
  /** The program sends `init` for each message that it begins on. After /clear it has a new id. */
  readonly onInit: (init: SystemEventOf<'init'>) => void
  readonly measureContext: () => void
  readonly session: () => string | null
}

export const sessionReporter = ({ host, agent }: Turn, channel: Channel): SessionReporter => {
  let session: string | null = null
  let lastShown = ''

  const onFirstInit = (init: SystemEventOf<'init'>): void => {
    serverNotices(init).forEach((it) => host.emit(it))
    const model = modelOf(agent) ?? init.model
    if (agent.effort) return host.reportModel(model, agent.effort)
    channel.request({ subtype: 'get_settings' }, (reply) =>
      host.reportModel(model, match(Settings, reply)?.applied.effort ?? null),
    )
  }

  const onContextUsage = (reply: unknown): void => {
    const context = match(ContextUsage, reply)
    if (!context?.maxTokens) return
    const activity = contextUse(context.totalTokens, context.maxTokens)
    // One event for each percent is enough.
    if (activity.content !== lastShown) host.emit(activity)
    lastShown = activity.content
  }

  return {
    onInit: (init) => {
      if (init.session_id !== session) host.reportSession(init.session_id)
      if (session === null) onFirstInit(init)
      session = init.session_id
    },
    // With any other `detail`, the program has the model server count the tokens.
    measureContext: () =>
      channel.request({ subtype: 'get_context_usage', detail: 'summary' }, onContextUsage),
    session: () => session,
  }
}
