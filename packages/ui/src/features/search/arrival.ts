// Goes to the handoff or the event that a task's address names, once that has loaded.
import type { Receiver, Handlers, Update } from '../../core/index.js'
import * as Activity from '../handoffs/activity.js'
import * as Timeline from '../handoffs/timeline.js'
import type { Model as Layout } from '../tasks/layout.js'
import type { Model as Conversation } from '../chat/conversation.js'

export interface Model
  extends Layout, Timeline.Model, Activity.Model, Pick<Conversation, 'conversation'> {
  readonly hasArrived: boolean
}

export const init = { hasArrived: true }

export const handlers = {} satisfies Handlers<Model>

export const receive: Receiver<Model> = (_, msg) => [
  msg.type === 'Arrived' ? { hasArrived: false } : {},
  [],
]

const goToEvent = (model: Model, eventId: number): Update<Partial<Model>> => {
  const { events, size, hasEarlier, status, expanded } = model.activity
  if (status.type !== 'loaded' || model.conversation.type !== 'loaded') return [{}, []]
  // A window that is not full has a page on its way.
  if (hasEarlier && (events[0]?.id ?? 0) > eventId)
    return events.length < size ? [{}, []] : Activity.handlers.ClickedEarlierActivity(model)
  const activity = {
    ...model.activity,
    expanded: new Set([...expanded, `hit ${eventId}`, `line ${eventId}`]),
  }
  return [{ activity, hasArrived: true }, [{ type: 'Focus', id: `activity-${eventId}` }]]
}

export const sync = (model: Model): Update<Partial<Model>> => {
  if (model.hasArrived || !model.place) return [{}, []]
  const { tab, handoffIndex, eventId } = model.place
  if (eventId !== undefined) return goToEvent(model, eventId)
  if (tab !== 'timeline' || handoffIndex === null) return [{}, []]
  const [shown, cmds] = Timeline.handlers.ClickedHandoffLink(model, { handoffIndex })
  return [{ ...shown, hasArrived: cmds.length > 0 }, cmds]
}
