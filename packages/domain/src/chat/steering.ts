// Messages that join a running turn, and interrupts.
import { byteLength, Count } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { fromRunningTurn } from '../handoffs/checks.js'
import { defineHandoffFact, type HandoffFact } from '../handoffs/facts.js'
import { withToldMessage } from '../handoffs/handoff.js'
import { stopRequested } from '../handoffs/next-turn.js'
import { findOpenHandoff, isEventStream, liveHandoffs } from '../handoffs/queries.js'
import { onHandoff } from '../handoffs/reducers.js'
import type { Handoff, HandoffsState } from '../handoffs/state.js'
import type { FactsOf } from '../stream/facts.js'
import { refuse, type Decision, type Refusal } from '../stream/refusal.js'
import { findNewest } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'

export const steeringFacts = {
  /** The model has been given the message `messageSeq` during its turn, in the words of `input`. */
  SteerDelivered: defineHandoffFact(
    { messageSeq: Count, input: t.string },
    { history: ({ handoffIndex }) => ['message_delivered', { handoffIndex }] },
  ),
}

export type SteeringFact = FactsOf<typeof steeringFacts>

export const steeringReducers: Reducers<HandoffsState, SteeringFact> = {
  SteerDelivered: onHandoff(
    (handoff, { messageSeq, input }, { at }) => ({
      ...withToldMessage(handoff, { at, reason: 'steer', input }),
      steers: handoff.steers.filter(({ seq }) => seq !== messageSeq),
      // The agent has more to do now, so it gets the time for that, and may report again.
      graceFrom: null,
      mayReplaceReport: handoff.intents[0]?.type === 'report',
    }),
    ({ recordedBytes }, { input }) => ({ recordedBytes: recordedBytes + byteLength(input) }),
  ),
}

const isWorking = ({ stage }: Handoff): boolean =>
  stage.type === 'running' || stage.type === 'queued'

/** The handoff that a message sent now goes to. Null makes it a message like any other. */
export const handoffToSteer = (
  task: HandoffsState,
  handoffIndex: number | null,
): E.Either<Refusal, Handoff | null> => {
  const live = liveHandoffs(task).filter(({ agent }) => !isEventStream(agent))
  if (handoffIndex !== null)
    return handoffIndex < task.handoffCount
      ? E.right(live.find(({ index }) => index === handoffIndex) ?? null)
      : refuse('unusable', `The task has no handoffIndex ${handoffIndex}.`)
  const running = live.filter(({ stage }) => stage.type === 'running')
  const named = running.map(({ index, agent }) => `${index} (${agent.name})`).join(', ')
  return running.length > 1
    ? refuse('conflict', `Several agents are running. Pick one with handoffIndex: ${named}.`)
    : E.right(running[0] ?? live.find(isWorking) ?? null)
}

export const steeringRules = {
  NoteSteer: fromRunningTurn(
    (task, { index, steers }, { messageSeq }: { messageSeq: number }): Decision<SteeringFact> => {
      const stage = findOpenHandoff(task, index)?.stage
      const inbox = stage?.type === 'running' ? stage.inbox : null
      const offered = findNewest(inbox, ({ seq }) => seq === messageSeq)
      return offered?.type === 'steer' && steers.some(({ seq }) => seq === messageSeq)
        ? E.right([
            { type: 'SteerDelivered', handoffIndex: index, messageSeq, input: offered.input },
          ])
        : E.right([])
    },
  ),

  Interrupt: (task: HandoffsState): Decision<HandoffFact> => {
    const working = liveHandoffs(task).filter(isWorking)
    const notYetAsked = working.filter(({ stopReason }) => stopReason !== 'interrupt')
    return working.length === 0
      ? refuse('conflict', 'No agent is running, so there is nothing to interrupt.')
      : E.right(notYetAsked.map((handoff) => stopRequested(handoff, 'interrupt')))
  },
}
