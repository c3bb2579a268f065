import type { Preview } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { keyed } from 'lit/directives/keyed.js'
import {
  actionButton,
  actionFailure,
  badge,
  button,
  failure,
  remoteView,
  type Badge,
} from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import type { handlers, Model } from './preview.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const badges: Readonly<Record<Preview['state'], Badge>> = {
  starting: ['Starting', 'spinner', 'working'],
  running: ['Running', 'dot', 'good'],
  stopped: ['Stopped', 'stop', 'neutral'],
  failed: ['Failed', 'cross', 'bad'],
}

const howToSetUp = ({ detail }: Preview): View =>
  html`<div class="stack panel-body">
    <p>
      A preview serves this task's own files, with the command <code>dev</code> in the repository's
      <code>.baton/config.json</code>.
    </p>
    <pre tabindex="0">{ "dev": "npm run dev -- --port $PORT" }</pre>
    <p class="hint">${detail}</p>
  </div>`

/** A server that has no live reload of its own is loaded again whenever a turn ends. */
const frame = ({ model, task }: Props, url: string): unknown => {
  const turnsEnded = task.agentChain.flatMap(({ turns }) => turns.filter((it) => it.endedAt)).length
  return keyed(
    `${url} ${model.previewLoads} ${turnsEnded} ${task.rewind?.kept}`,
    html`<iframe
      title="Preview"
      src=${url}
      sandbox="allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads"
    ></iframe>`,
  )
}

const previewView = (props: Props, preview: Preview): View => {
  const { model, send } = props
  const { state, url, command, log, detail } = preview
  const isOn = state === 'starting' || state === 'running'
  if (command === null && !isOn) return howToSetUp(preview)
  const start = {
    label: 'Start the preview',
    route: 'startPreview',
    look: 'primary',
    msg: { type: 'ClickedStartPreview' },
  } as const
  const stop = {
    label: 'Stop',
    route: 'stopPreview',
    look: 'quiet',
    msg: { type: 'ClickedStopPreview' },
  } as const
  const stopped = html`<div class="stack panel-body">
    ${state === 'failed' ? failure(detail) : html`<p class="hint">${detail}</p>`}
    ${isOn ? nothing : html`<div class="row">${actionButton(props, start)}</div>`}
    ${actionFailure(model, 'startPreview', 'stopPreview')}
  </div>`
  return html`<div class="meta panel-bar">
      <span role="status">${badge(badges[state])}</span>
      <code class="grow one-line" title=${command ?? ''}>${command}</code>
      ${url ? html`<a href=${url} target="_blank" rel="noreferrer">Open in a tab</a> ${button('Reload', () => send({ type: 'ClickedReloadPreview' }), { look: 'quiet' })}` : nothing}
      ${isOn ? actionButton(props, stop) : nothing}
    </div>
    ${url ? frame(props, url) : stopped}
    ${
      log
        ? html`<details class="preview-log" ?open=${state !== 'running'}>
            <summary>Log</summary>
            <follow-scroll tabindex="0" role="group" aria-label="Log">
              <pre>${log}</pre>
            </follow-scroll>
          </details>`
        : nothing
    }`
}

export const view = (props: Props): View =>
  remoteView(props.model.preview, (it) => previewView(props, it))
