import type { HandoffRecord, Task } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { button, handleSubmit, icon, select, textArea } from '../../controls/index.js'
import { call, comparePath, startAction, successOf, taskPath } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, TaskProps, View } from '../../core/index.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import type { TaskModel } from '../tasks/live-task.js'

interface ForkDraft {
  readonly handoffIndex: number
  /** The timeline row that holds the form. */
  readonly seq: number
  /** Null while the prompt is unedited, since a text area would change its line endings. */
  readonly input: string | null
  readonly agentName: string
}

export interface Model extends TaskModel {
  readonly forkDraft: ForkDraft | null
}

export const init = { forkDraft: null }

export const handlers = {
  ChangedFork: ({ forkDraft }, { draft }: { draft: ForkDraft | null }) => {
    const opens = draft && draft.seq !== forkDraft?.seq
    return [{ forkDraft: draft }, opens ? [{ type: 'Focus', id: 'fork-input' }] : []]
  },
  SubmittedFork: (model) => {
    if (!model.forkDraft) return [model, []]
    const { seq: _, ...body } = model.forkDraft
    return startAction(model, call('forkTask', { params: { id: model.id }, body }))
  },
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (_, msg) => {
  const fork = successOf(msg, 'forkTask')
  return fork ? [{ forkDraft: null }, [{ type: 'Navigate', path: taskPath(fork.id) }]] : [{}, []]
}

type Props = TaskProps<Model & AgentList, MsgOf<typeof handlers>>

const forkForm = ({ model, send }: Props, draft: ForkDraft, record: HandoffRecord): View => {
  const change = (part: Partial<ForkDraft>): void =>
    send({ type: 'ChangedFork', draft: { ...draft, ...part } })
  const submit = handleSubmit(() => send({ type: 'SubmittedFork' }))
  return html`<form class="card stack" aria-label="Fork" @submit=${submit}>
    <p class="hint">
      A new task runs from here, with the files as they were before this handoff. This task stays as
      it is.
    </p>
    ${textArea({ id: 'fork-input', label: 'Prompt', rows: 6, required: true, value: draft.input ?? record.input, onInput: (input) => change({ input }) })}
    <div class="row end">
      ${select({ label: 'Agent', value: draft.agentName, onInput: (agentName) => change({ agentName }) }, agentChoices(model.agents))}
      ${actionButton({ model, send }, { label: 'Run the fork', route: 'forkTask', look: 'primary' })}
      ${button('Discard', () => send({ type: 'ChangedFork', draft: null }))}
    </div>
    ${actionFailure(model, 'forkTask')}
  </form>`
}

/** The button in a handoff's timeline row, or the form once the button has been clicked. */
export const view = (props: Props, record: HandoffRecord, index: number, seq: number): View => {
  const { model, send } = props
  if (model.forkDraft?.seq === seq) return forkForm(props, model.forkDraft, record)
  const agent = model.agents.find(({ name }) => name === record.agentName) ?? model.agents[0]
  const agentName = agent?.name ?? record.agentName
  const draft = { handoffIndex: index, seq, input: null, agentName }
  return html`<div class="row">
    ${button('Fork from here', () => send({ type: 'ChangedFork', draft }), { icon: 'branch' })}
  </div>`
}

export const notice = ({ id, forkedFrom }: Task): View =>
  forkedFrom
    ? html`<p class="note">
        ${icon('branch')}<span
          >A fork of <a href=${taskPath(forkedFrom.taskId)}>another task</a>, from handoff
          ${forkedFrom.handoffIndex + 1}. <a href=${comparePath(id)}>Compare the two</a></span
        >
      </p>`
    : nothing
