// What every opened handoff offers: the files that it changed, and a fork.
import type { HandoffRecord } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import { changesPath } from '../../app/route.js'
import { counts, nameOf } from '../../parts/diff/view.js'
import { actionButton } from '../../views/action-button.js'
import {
  agentChoices,
  failure,
  select,
  submitted,
  textArea,
  type View,
} from '../../views/controls.js'
import { icon } from '../../views/icons.js'
import type { ForkDraft } from './model.js'
import type { Scene } from './scene.js'

const changedFiles = ({ task }: Scene, index: number, { changed, state }: HandoffRecord): View => {
  const path = changesPath(task.id, index)
  if (!changed || state !== 'closed') return html`<p><a href=${path}>See its changes</a></p>`
  return changed.count === 0
    ? html`<p class="hint">It changed no file.</p>`
    : html`<div>
        <h3><a href=${path}>${plural(changed.count, 'file')} changed</a> ${counts(changed)}</h3>
        <ul>
          ${changed.files.map((file) => html`<li><code>${nameOf(file)}</code> <span class="hint">${file.status}</span></li>`)}
        </ul>
      </div>`
}

const forkForm = (
  { model, send }: Scene,
  draft: ForkDraft,
  record: HandoffRecord,
): TemplateResult => {
  const change = (part: Partial<ForkDraft>): void =>
    send({ type: 'ChangedFork', draft: { ...draft, ...part } })
  return html`<form
    class="card stack"
    aria-label="Fork"
    @submit=${submitted(() => send({ type: 'SubmittedFork' }))}
  >
    <p class="hint">
      A new task runs from here, with the files as they were before this handoff. This task stays as
      it is.
    </p>
    ${textArea({ id: 'fork-input', label: 'Prompt', rows: 6, required: true, value: draft.input ?? record.input, onInput: (input) => change({ input }) })}
    <div class="row end">
      ${select({ label: 'Agent', value: draft.agentName, onInput: (agentName) => change({ agentName }) }, agentChoices(model.agents))}
      ${actionButton(model, { label: 'Run the fork', route: 'forkTask', look: 'primary' })}
      <button type="button" @click=${() => send({ type: 'ChangedFork', draft: null })}>
        Discard
      </button>
    </div>
    ${failure(failureOf(model, 'forkTask'))}
  </form>`
}

export const handoffTools = (
  scene: Scene,
  seq: number,
  handoffIndex: number,
  record: HandoffRecord,
): View => {
  const { model, send } = scene
  // An agent inside an event-stream program has no snapshots, and cannot run alone.
  if (
    record.startedAt !== null &&
    record.snapshots.before === null &&
    record.provider === 'event-stream'
  )
    return nothing
  const agentName =
    (model.agents.find(({ name }) => name === record.agentName) ?? model.agents[0])?.name ??
    record.agentName
  const draft = { handoffIndex, seq, input: null, agentName }
  return html`${changedFiles(scene, handoffIndex, record)}
  ${
    model.forkDraft?.seq === seq
      ? forkForm(scene, model.forkDraft, record)
      : html`<div class="row">
          <button @click=${() => send({ type: 'ChangedFork', draft })}>
            ${icon('branch')} Fork from here
          </button>
        </div>`
  }`
}
