// Follows a turn through opencode's own API, for steering, sub-agents, questions and usage.
import type { Usage } from '@baton/shared'
import { addUsage, list, match, messageOf, struct, tagged } from '@baton/shared/internal'
import { unknownUsage } from '@baton/shared/internal'
import * as t from 'io-ts'
import { turnEndDetector, withDetails } from '../../../turn/activity.js'
import type { Turn } from '../../../turn/turn.js'
import type { Companion } from '../dialect.js'
import { listCommands } from './catalog.js'
import { activityOf, hasEnded, Info, Message, Part, statusOf, usageOf } from './messages.js'
import { answerRequest } from './requests.js'
import type { Server } from './server.js'
import { steering, storedMessage, unreadSteers } from './steering.js'

/** How many of the latest messages are read at a turn's start and end. Events give the rest. */
const LATEST = 30

const MessageUpdated = tagged('message.updated', { properties: struct({ info: Info }) })
const PartUpdated = tagged('message.part.updated', { properties: struct({ part: Part }) })
const SubAgent = struct({ sessionId: t.string })

export const startCompanion = async (
  server: Server,
  turn: Turn,
  session: string,
): Promise<Companion> => {
  const { host } = turn
  const path = `/session/${session}/message`
  const startedMs = Date.now()
  const steers = steering(turn, server, session)
  /** This turn's messages, its sub-agents' included. */
  const messages = new Map<string, Info>()
  /** For each sub-agent's session, the call that started it. */
  const parentCalls = new Map<string, string>()
  const inputs = new Map<string, unknown>()
  const shownParts = new Set<string>()
  const endsTurn = turnEndDetector()
  const turnEndingReplies = new Set<string>()
  let isOver = false

  const usage = (): Usage => [...messages.values()].map(usageOf).reduce(addUsage, unknownUsage)

  const onMessage = (info: Info): void => {
    if (info.time.created < startedMs) return
    const hasJustEnded = info.time.completed && !messages.get(info.id)?.time.completed
    messages.set(info.id, info)
    if (info.sessionID === session) steers.see(info)
    if (hasJustEnded && !isOver && !turnEndingReplies.has(info.id)) host.reportUsage(usage())
  }

  const onPart = (part: Part): void => {
    if (part.state?.status === 'running') inputs.set(part.callID, part.state.input)
    else inputs.delete(part.callID)
    const subAgent = part.tool === 'task' ? match(SubAgent, part.state?.metadata) : null
    if (subAgent) parentCalls.set(subAgent.sessionId, part.callID)
    if (endsTurn(part.tool.replace(/^baton_/, 'mcp__baton__')))
      turnEndingReplies.add(part.messageID)
    const parentCallId = parentCalls.get(part.sessionID)
    if (!parentCallId || messages.get(part.messageID)?.role !== 'assistant') return
    host.reportAlive()
    if (!hasEnded(part) || shownParts.has(part.id)) return
    shownParts.add(part.id)
    for (const it of activityOf(turn.worktree, part)) host.emit(withDetails(it, { parentCallId }))
  }

  const onEvent = (event: unknown): void => {
    if (isOver) return
    const info = match(MessageUpdated, event)?.properties.info
    const part = match(PartUpdated, event)?.properties.part
    if (info) onMessage(info)
    if (part) onPart(part)
    answerRequest(turn, server, session, inputs, event).catch((error: unknown) => {
      const content = `opencode did not take an answer: ${messageOf(error)}`
      if (!isOver && !host.signal.aborted) host.emit({ type: 'error', content })
    })
  }

  /** Catches up with the conversation, drops the steers that came too late, and gives its last id. */
  const settle = async (): Promise<string | null> => {
    const latest = await server.get(`${path}?limit=${LATEST}`, list(Message))
    latest.forEach(({ info }) => onMessage(info))
    const unread = unreadSteers(latest)
    for (const { info } of unread) await server.send('DELETE', `${path}/${info.id}`)
    return latest.findLast((message) => !unread.includes(message))?.info.id ?? null
  }

  // A turn that was killed may have left such steers.
  const before = turn.session === null ? null : await settle()
  await server.subscribe(onEvent)

  return {
    listCommands: () => listCommands(server, turn.trustedRepo),
    folderOf: () => turn.cwd,
    addMessage: async (blocks) => void (await server.send('POST', path, storedMessage(blocks))),
    finish: async () => {
      await steers.stop()
      isOver = true
      const lastSeen = (): Info | undefined =>
        [...messages.values()].findLast((it) => it.sessionID === session && it.role === 'assistant')
      const checkpoint = await settle().catch(() => lastSeen()?.id ?? before)
      const last = lastSeen()
      return { usage: usage(), checkpoint, status: last && statusOf(last) }
    },
  }
}
