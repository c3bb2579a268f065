import { clip, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, foldButton, icon, markdownView, type IconName } from '../../controls/index.js'
import { patchLines } from '../../controls/patch-lines.js'
import type { View } from '../../core/index.js'
import type { Block } from './blocks.js'
import { todosView } from './view-readings.js'

const SUMMARY_CHARS = 80
/** What fits on one line of the narrowest pane. */
const ONE_LINE_CHARS = 40
/** More text than this is folded like a tool's result. */
const TEXT_CHARS = 50_000
/** How much of an edit, and of a command's output, shows before it is unfolded. */
const PATCH_LINES = 12
const OUTPUT_LINES = 4
const LINE_CHARS = 300

/** Which parts are unfolded, by keys that are made from their events' ids. */
export interface Folds {
  readonly isOpen: (key: string) => boolean
  readonly toggle: (key: string) => void
  /** The buttons that allow a host which the sandbox has refused. */
  readonly allowHost: (host: string) => View
}

export const foldView = (folds: Folds, key: string, label: string, inside: () => unknown): View =>
  html`${foldButton(label, folds.isOpen(key), () => folds.toggle(key))}
  ${folds.isOpen(key) ? inside() : nothing}`

export const activityIcons: Readonly<Record<string, IconName>> = {
  tool_call: 'tool',
  tool_result: 'back',
  error: 'alert',
  text: 'chat',
}

/** The start of a text, as one line. */
export const summaryLine = (text: string): string => {
  const start = text.slice(0, SUMMARY_CHARS * 4)
  return clip(start.replace(/\s+/g, ' ').trim(), SUMMARY_CHARS)
}

/** One line of activity. With `toggle`, it is a button that expands. */
export const stepView = (summary: View, tone: string, open: boolean, toggle?: () => void): View =>
  toggle
    ? button(summary, toggle, { look: `step ${tone}`, expanded: open })
    : html`<div class="step ${tone}">${summary}</div>`

const batonCalls: Readonly<Record<string, string>> = {
  handoff: 'Handed work off',
  ask_user: 'Asked you',
  submit_plan: 'Submitted a plan',
  report_completion: 'Reported',
}

/** What these calls carry shows in its own place, so their line only names them. */
const batonCallText = (content: string): string | undefined => {
  const name = /^(?:mcp__)?baton_+([a-z_]+)/.exec(content)?.[1]
  return name && (Object.hasOwn(batonCalls, name) ? batonCalls[name] : name)
}

/** An event as one line, which expands if it is longer. */
const lineView = (block: Block, folds: Folds, outcome: View = nothing): View => {
  const { type, content, details } = block
  const key = `line ${block.id}`
  const line =
    (type === 'tool_call' && batonCallText(content)) || summaryLine(content) || 'No output'
  const summary = html`${icon(activityIcons[type] ?? 'dot')}<span>${line}</span>${outcome}`
  const fits = content.length <= ONE_LINE_CHARS && !content.trim().includes('\n') && !block.result
  const toggle = fits ? undefined : (): void => folds.toggle(key)
  return html`${stepView(summary, details.failed ? 'bad-text' : 'muted', folds.isOpen(key), toggle)}
  ${folds.isOpen(key) ? html`<pre tabindex="0">${content}</pre>` : nothing}`
}

/** The first lines of a text, with a button for the rest. */
const preview = (folds: Folds, key: string, text: string, most: number, show: ShowLines): View => {
  const lines = text.trimEnd().split('\n')
  const start = lines.slice(0, most).map((line) => clip(line, LINE_CHARS))
  const isWhole = lines.every((line, at) => line === start[at])
  const label = lines.length > most ? `All ${plural(lines.length, 'line')}` : 'In full'
  return html`<pre tabindex="0">${show(folds.isOpen(key) ? lines : start)}</pre>
    ${isWhole ? nothing : foldButton(label, folds.isOpen(key), () => folds.toggle(key))}`
}

type ShowLines = (lines: readonly string[]) => unknown

/** A command shows the start of its output. An edit's diff says all, unless it failed. Other results open with their call. */
const resultView = (call: Block, result: Block, folds: Folds): View => {
  const { exitCode, failed } = result.details
  if (call.details.patch && !failed) return nothing
  return (exitCode !== undefined || failed) && result.content.trim() !== ''
    ? preview(folds, `output ${result.id}`, result.content, OUTPUT_LINES, (it) => it.join('\n'))
    : folds.isOpen(`line ${call.id}`)
      ? html`<pre tabindex="0">${result.content || 'No output'}</pre>`
      : nothing
}

const outcomeOf = ({ details: { exitCode, failed } }: Block): View => {
  if (exitCode === undefined && !failed) return nothing
  const tone = failed || exitCode ? 'bad' : ''
  return html`<span class="badge ${tone}"
    >${exitCode === undefined ? 'failed' : `exit ${exitCode}`}</span
  >`
}

const callView = (call: Block, folds: Folds): View => {
  const { id, details, result, children } = call
  const steps = (): View =>
    html`<div class="stack sub-agent">${children.map((it) => blockView(it, folds))}</div>`
  const label = `Sub-agent, ${plural(children.length, 'step')}`
  return html`${lineView(call, folds, result ? outcomeOf(result) : nothing)}
  ${details.patch ? preview(folds, `patch ${id}`, details.patch, PATCH_LINES, patchLines) : nothing}
  ${children.length > 0 ? foldView(folds, `children ${id}`, label, steps) : nothing}
  ${result ? resultView(call, result, folds) : nothing}`
}

const RUN_LINES = 8

/** The end of the output shows while it is being written, and stays if the command has failed. */
const runView = ({ id, content, details, result }: Block, folds: Folds): View => {
  const key = `run ${id}`
  const verdict = result?.details.verdict
  const tone = verdict === 'passed' ? 'good' : verdict === 'failed' ? 'bad' : ''
  const summary = html`${icon('tool')}<span>${details.purpose}</span>${verdict ? html`<span class="badge ${tone}">${verdict}</span>` : nothing}`
  const lines = `${content}${result?.content ?? ''}`.trimEnd().split('\n')
  const end = verdict === 'passed' ? [] : lines.slice(-RUN_LINES).map((it) => clip(it, LINE_CHARS))
  const shown = folds.isOpen(key) ? lines : end
  return html`${stepView(summary, 'muted', folds.isOpen(key), () => folds.toggle(key))}
  ${shown.length > 0 ? html`<pre tabindex="0">${shown.join('\n')}</pre>` : nothing}`
}

const contentView = (block: Block, folds: Folds): View => {
  const { id, type, content, details } = block
  const plain = html`<p class="plain">${content}</p>`
  if (type === 'run') return runView(block, folds)
  if (type === 'tool_call') return callView(block, folds)
  if (type === 'thinking') return foldView(folds, `thinking ${id}`, 'Thinking', () => plain)
  if (type === 'error') return html`<p class="failure plain">${content}</p>`
  if (details.refusedHost)
    return html`<div class="note refused-host">
      ${icon('alert')}<span>${content}</span>${folds.allowHost(details.refusedHost)}
    </div>`
  if (details.notice) return html`<p class="note">${icon('alert')}<span>${content}</span></p>`
  if (details.todos && type === 'todo') return todosView(details.todos)
  if (content.length > TEXT_CHARS) return lineView(block, folds)
  if (type === 'user') return html`<strong>You</strong> ${plain}`
  if (type === 'text') return block.isMarkdown ? markdownView(content) : plain
  return lineView(block, folds, outcomeOf(block))
}

/** One that a search has led to takes the focus. */
export const blockView = (block: Block, folds: Folds): View =>
  folds.isOpen(`hit ${block.id}`)
    ? html`<div
        class="block hit"
        id="activity-${block.id}"
        tabindex="-1"
        data-activity-type=${block.type}
      >
        ${contentView(block, folds)}
      </div>`
    : html`<div class="block" data-activity-type=${block.type}>${contentView(block, folds)}</div>`
