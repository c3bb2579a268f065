import { html, nothing } from 'lit'
import { icon } from '../../controls/index.js'
import { valueOf, type Context, type View } from '../../core/index.js'

/** Says which agent programs were found, until there is a task. With none, it says what to do. */
export const programsNote = ({ server, hasTasks }: Context): View => {
  const info = valueOf(server)
  if (!info || info.demo || info.hasWorkers) return nothing
  const found = info.programs.filter(({ path }) => path !== null).map(({ label }) => label)
  if (found.length > 0)
    return hasTasks
      ? nothing
      : html`<p class="note">
          ${icon('check')}<span
            >Baton found ${new Intl.ListFormat('en').format(found)} on this machine.
            <a href="/agents">See the agents</a></span
          >
        </p>`
  return html`<div class="card attention stack">
    <p>
      <strong>No agent program is installed.</strong> Get one, sign in to it in a terminal, and
      reload this page.
    </p>
    <ul>
      ${info.programs.filter(({ isPreset }) => !isPreset).map(({ label, install }) => html`<li>${label}: <code>${install}</code></li>`)}
    </ul>
    <p class="hint">To look around without one, run <code>baton demo</code>.</p>
  </div>`
}
