import type { HandoffRecord } from '@baton/shared'
import { plural, type Bisect } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, handleSubmit, icon, textInput } from '../../controls/index.js'
import { handoffPath, type MsgOf, type TaskProps, type View } from '../../core/index.js'
import { stripTerminalCodes } from '../handoffs/blocks.js'
import { diffView } from '../review/view-diff.js'
import type { handlers, Model } from './bisect.js'

interface Props extends TaskProps<Model, MsgOf<typeof handlers>> {
  /** The repository's check, which serves when no command is given. */
  readonly check: string | null
  readonly actionsOn: (record: HandoffRecord, handoffIndex: number) => View
}

const culpritView = (props: Props, record: HandoffRecord, index: number): View => {
  const { model, task, send } = props
  const diff = model.bisectEnd?.diff
  return html`<h2>
      <a href=${handoffPath(task.id, index)}>${index}. ${record.agentName}</a> was told
    </h2>
    <pre tabindex="0">
${[record.input, ...record.followUps.map(({ input }) => input)].join('\n\n')}</pre>
    ${props.actionsOn(record, index)}
    ${diff ? diffView({ model: diff, split: false, send: (msg) => send({ type: 'UsedCulpritDiff', msg }) }, 'It changed no file.') : nothing}`
}

const resultView = (props: Props, { state, command, detail, runs, handoffIndex }: Bisect): View => {
  if (state === 'running')
    return html`<p class="note" role="status">
      ${icon('spinner')}<span class="grow"
        >Run ${runs + 1} of <code>${command}</code>. Its output is in the transcript.</span
      >
      ${actionButton(props, { label: 'Stop', route: 'stopBisect', msg: { type: 'ClickedStopBisect' } })}
    </p>`
  const [output, record] = [
    props.model.bisectEnd?.output,
    props.task.agentChain[handoffIndex ?? -1],
  ]
  return html`<p class="note ${state === 'found' ? '' : 'warning'}" role="status">
      <span
        ><code>${command}</code>: <strong>${detail}</strong> That took ${plural(runs, 'run')}.</span
      >
    </p>
    ${
      output
        ? html`<h2>The failure</h2>
            <pre tabindex="0">${stripTerminalCodes(output)}</pre>`
        : nothing
    }
    ${record && handoffIndex !== null ? culpritView(props, record, handoffIndex) : nothing}`
}

export const bisectView = (props: Props): View => {
  const { model, task, check, send } = props
  const onInput = (text: string): void => send({ type: 'TypedBisectCommand', text })
  return html`<div class="stack panel-body" tabindex="0" role="region" aria-label="Bisect">
    <form class="row end filters" @submit=${handleSubmit(() => send({ type: 'SubmittedBisect' }))}>
      ${textInput({ label: 'A command that fails now', placeholder: check ?? undefined, value: model.bisectCommand, onInput })}
      ${actionButton(props, { label: 'Find the handoff', route: 'bisectTask', blocked: task.bisect?.state === 'running' })}
    </form>
    ${actionFailure(model, 'bisectTask', 'stopBisect')}
    ${task.bisect ? resultView(props, task.bisect) : html`<p class="hint">Baton runs it on copies of the files as each handoff left them, and finds the one after which it first fails. Exit code 125 skips.</p>`}
  </div>`
}
