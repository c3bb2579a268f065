import type { Why } from '@baton/shared'
import { html, nothing } from 'lit'
import { button, remoteView } from '../../controls/index.js'
import { handoffPath, type Content, type Remote, type View } from '../../core/index.js'

const step = (who: Content, text: string | null): View =>
  text === null
    ? nothing
    : html`<li>
        <strong>${who}</strong>
        <pre tabindex="0">${text}</pre>
      </li>`

/** From the user's words down to the prompt of the turn that wrote the line. */
const chainView = (why: Why, taskId: string): View => {
  const { userWords, callers, handoffIndex, agentName, input, followUp } = why
  const told = [...callers, { handoffIndex, agentName, input }].filter(
    (it) => it.input !== userWords,
  )
  return html`<ol class="why-chain">
    ${step('You said', userWords)}
    ${told.map((it) => step(html`<a href=${handoffPath(taskId, it.handoffIndex)}>${it.agentName}</a> was told`, it.input))}
    ${step('And then, in the turn that wrote it', followUp)}
  </ol>`
}

const answerView = (why: Why): View => {
  const { detail, taskId, handoffIndex, title, commit, origin } = why
  const hasRecord = taskId !== null && origin !== 'missing'
  return html`<p>${detail}</p>
    <p class="meta">
      ${hasRecord ? html`<a href=${handoffPath(taskId, handoffIndex)}>${title}</a>` : title}
      ${commit ? html`<code>${commit.slice(0, 8)}</code>` : nothing}
    </p>
    ${hasRecord && origin === 'handoff' ? chainView(why, taskId) : nothing}`
}

export const whyView = (answer: Remote<Why>, close: () => void, more: View = nothing): View =>
  html`<section class="why" aria-label="Why this line is here">
    <div class="stack grow" aria-live="polite">${remoteView(answer, answerView)} ${more}</div>
    ${button('', close, { look: 'quiet', icon: 'close', name: 'Close the answer' })}
  </section>`
