import type { TaskSummary } from '@baton/shared'
import type { IssueInfo } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, failure, foldButton, remoteView, textInput } from '../../controls/index.js'
import type { MsgOf, View, ViewProps } from '../../core/index.js'
import { issueOf, listOf, type handlers, type Model } from './issue-picker.js'

type Props = ViewProps<Model, MsgOf<typeof handlers>>

/** A forge's address, or that of an imported task, could be a script. */
export const outsideLink = (url: string | null | undefined, label: string): View =>
  url && /^https?:/i.test(url)
    ? html`<a href=${url} target="_blank" rel="noreferrer">${label}</a>`
    : nothing

export const forgeLinks = ({ issue, pullRequest }: TaskSummary): View =>
  html`${outsideLink(issue?.url, `Issue #${issue?.number}`)}
  ${outsideLink(pullRequest?.url, `Pull request #${pullRequest?.number}`)}`

export const issuesButton = ({ model, send }: Props): View =>
  model.repo?.mayHaveForge
    ? foldButton('From an issue', listOf(model) !== null, () => send({ type: 'ToggledIssues' }))
    : nothing

const issueList = ({ model, send }: Props, all: readonly IssueInfo[]): View => {
  const words = model.issueFilter.toLowerCase().split(/\s+/)
  const shown = all.filter(({ number, title, labels }) =>
    words.every((word) => `#${number} ${title} ${labels.join(' ')}`.toLowerCase().includes(word)),
  )
  const row = (issue: IssueInfo): View =>
    html`<li>
      ${button(html`<span class="muted">#${issue.number}</span> <span class="one-line">${issue.title}</span> ${issue.labels.map((it) => html`<span class="badge">${it}</span>`)}`, () => send({ type: 'ChoseIssue', issue }), { look: 'quiet' })}
    </li>`
  // Enter picks the first, and must not start the task.
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter') return
    event.preventDefault()
    if (shown[0]) send({ type: 'ChoseIssue', issue: shown[0] })
  }
  return html`${failure(model.labelProblem)}
    <div @keydown=${onKey}>
      ${textInput({ label: 'Find an issue', value: model.issueFilter, onInput: (text) => send({ type: 'TypedIssueFilter', text }) })}
    </div>
    ${shown.length === 0 ? html`<p class="empty">No open issue is here. You can paste the address of any as the description.</p>` : nothing}
    <ul aria-label="Open issues">
      ${shown.map(row)}
    </ul>`
}

export const issuesView = (props: Props): View => {
  const [issue, list] = [issueOf(props.model), listOf(props.model)]
  if (list)
    return html`<div class="picker card stack">
      ${remoteView(list, (all) => issueList(props, all))}
    </div>`
  if (!issue) return nothing
  return html`<div class="row">
    <span class="grow">${outsideLink(issue.url, `Issue #${issue.number}`)} ${issue.title}</span>
    ${button('', () => props.send({ type: 'ChoseIssue', issue: null }), { look: 'quiet', icon: 'close', name: 'Remove the issue' })}
  </div>`
}
