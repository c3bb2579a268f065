import { clip, plural, type Blame, type LineOrigin } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import {
  actionButton,
  actionFailure,
  handleSubmit,
  remoteView,
  textInput,
} from '../../controls/index.js'
import { changesPath, groupAdjacent, type View, type ViewProps } from '../../core/index.js'
import { lineId, taskIn, type Model, type Msg } from './update-file.js'
import { whyView } from './view-why.js'

type Props = ViewProps<Model, Msg>

const LINE_CHARS = 5000

const whoOf = ({ origin, agentName, model, commit }: LineOrigin): string =>
  ({
    handoff: [agentName, model].filter(Boolean).join(' · '),
    hand: 'By hand',
    missing: 'A task whose record is not here',
    outside: commit?.slice(0, 8) ?? 'Not committed',
  })[origin]

const linesView = ({ model: { why }, send }: Props, { lines, origins }: Blame): View => {
  const numbered = lines.map((it, at) => ({ ...it, line: at + 1 }))
  const row = ({ text, line }: (typeof numbered)[number]): View => {
    const choose = (): void => send({ type: 'ChoseLine', line })
    const isOpen = why?.question.line === line
    return html`<button
        id=${lineId(line)}
        class="blamed-line"
        aria-expanded=${isOpen}
        @click=${choose}
      >
        <span class="muted">${line}</span><code>${clip(text, LINE_CHARS)}</code>
      </button>
      ${isOpen ? whyView(why.answer, choose) : nothing}`
  }
  const runs = groupAdjacent(numbered, (a, b) => a.origin === b.origin).map((run) => {
    const origin = origins[run[0].origin]
    return html`<div class="blamed from-${origin?.origin}">
      <p class="blamed-origin">
        <span class="one-line">${origin && whoOf(origin)}</span>
        <span class="one-line muted" title=${origin?.title ?? nothing}>${origin?.title}</span>
      </p>
      <div>${run.map(row)}</div>
    </div>`
  })
  const byAgents = lines.filter(({ origin }) => origins[origin]?.origin === 'handoff').length
  return html`<p class="hint">
      Agents wrote ${byAgents} of ${plural(lines.length, 'line')}. Choose a line to see why.
    </p>
    <div class="card blame">${runs}</div>`
}

const notesView = (props: Props): View => {
  const { notes } = props.model
  return html`<div class="row">
    ${actionButton(props, { label: 'Write authorship notes', route: 'writeNotes', look: 'quiet', msg: { type: 'ClickedWriteNotes' } })}
    <span class="hint grow" role="status"
      >${notes ? `Wrote ${plural(notes.written.length, 'note')}, and skipped ${plural(notes.skipped.length, 'commit')}.` : 'They go to refs/notes/ai in this repository, name agents and lines, and hold no prompts.'}</span
    >
  </div>`
}

export const view = (props: Props): View => {
  const { model, send } = props
  const { file, why, sourceDraft, pathDraft } = model
  const taskId = taskIn(sourceDraft)
  return html`<div class="stack">
    <h1>Why is this line here?</h1>
    <form
      class="row end filters"
      aria-label="File"
      @submit=${handleSubmit(() => send({ type: 'SubmittedFile' }))}
    >
      ${taskId ? html`<a class="button quiet" href=${changesPath(taskId)}>Back to the task</a>` : textInput({ label: 'Repository', required: true, value: sourceDraft, onInput: (text) => send({ type: 'TypedSource', text }) })}
      ${textInput({ label: 'Path', required: true, placeholder: 'src/cart.ts:42', value: pathDraft, onInput: (text) => send({ type: 'TypedPath', text }) })}
      <button class="primary">Open</button>
    </form>
    ${guard([file, why], () => (file ? remoteView(file.blame, (blame) => linesView(props, blame)) : nothing))}
    ${taskId ? nothing : notesView(props)} ${actionFailure(model)}
  </div>`
}
