// Choosing the tasks that a new task is to begin after.
import type { RepoInfo, TaskSummary } from '@baton/shared'
import { laneOf, list } from '@baton/shared/internal'
import * as t from 'io-ts'
import { html, nothing } from 'lit'
import { checkbox } from '../../controls/index.js'
import { call, successOf } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, View, ViewProps } from '../../core/index.js'

const RECENT_TASKS = 100

export interface Model {
  readonly repo: RepoInfo | null
  readonly openTasks: readonly TaskSummary[]
  readonly after: readonly string[]
}

export const init = { openTasks: [], after: [] }

export const keptFields = { after: list(t.string) }

export const handlers = {
  ToggledAfter: ({ after }, { id }: { id: string }) => [
    { after: after.includes(id) ? after.filter((it) => it !== id) : [...after, id] },
    [],
  ],
} satisfies Handlers<Model>

export const receive: Receiver<Model> = ({ after }, msg) => {
  if (msg.type === 'Connected') return [{}, [call('listTasks', { query: { limit: RECENT_TASKS } })]]
  const isOpen = ({ id, status, unmerged }: TaskSummary): boolean =>
    after.includes(id) || laneOf(status) !== 'finished' || (status.type === 'completed' && unmerged)
  const tasks = successOf(msg, 'listTasks')?.items
  return [tasks ? { openTasks: tasks.filter(isOpen) } : {}, []]
}

const offered = ({ openTasks, repo }: Model): readonly TaskSummary[] =>
  openTasks.filter((it) => it.repo === repo?.path)

/** Only what shows as chosen, since the user may have gone on to another repository. */
export const afterToSend = (model: Model): readonly string[] =>
  model.after.filter((id) => offered(model).some((it) => it.id === id))

export const afterView = ({ model, send }: ViewProps<Model, MsgOf<typeof handlers>>): View =>
  offered(model).length === 0
    ? nothing
    : html`<h3>Begin after these have landed</h3>
        <div class="stack readiness tall" role="group" aria-label="Begin after">
          ${offered(model).map(({ id, title }) => checkbox(title, model.after.includes(id), () => send({ type: 'ToggledAfter', id })))}
        </div>`
