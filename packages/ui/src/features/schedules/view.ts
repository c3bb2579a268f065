import type { Schedule } from '@baton/shared'
import { accessOf, firstLine, type ScheduledRun } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  actionButton,
  actionFailure,
  ago,
  badge,
  button,
  folderName,
  handleSubmit,
  lineCounts,
  remoteView,
  repeatBy,
  select,
  textArea,
  textInput,
} from '../../controls/index.js'
import { taskPath, valueOf, type View, type ViewProps } from '../../core/index.js'
import { chosenAgent } from '../agents/choices.js'
import { newTaskIn } from '../agents/setup.js'
import { workBadges } from '../landing/badges.js'
import { pickerView } from '../models/view-picker.js'
import { accessRadios } from '../permissions/view-access.js'
import { repoSelect } from '../repositories/repository.js'
import { landCheckbox, launchDetails, optionsButton, runnerSelect } from '../runs/view-launch.js'
import { statusBadge } from '../tasks/status.js'
import { frequencies, inWords, isFrequency, weekdays, type Timing } from './timing.js'
import { DESCRIPTION, type Model, type Msg } from './update.js'

type Props = ViewProps<Model, Msg>

const RUNS_SHOWN = 7

const nextRunsText = ({
  nextRuns,
  timezone: timeZone,
}: Pick<Schedule, 'nextRuns' | 'timezone'>): string => {
  const day = { weekday: 'short', day: 'numeric', month: 'short' } as const
  const format = new Intl.DateTimeFormat(undefined, {
    ...day,
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    timeZone,
  })
  return `Next: ${nextRuns.map((time) => format.format(Date.parse(time))).join(' · ')} (${timeZone})`
}

const timingFields = ({ model, send }: Props): View => {
  const { frequency, time, weekday, cron } = model.timing
  const set = (change: Partial<Timing>): void => send({ type: 'ChangedTiming', change })
  const choices = Object.entries(frequencies).map(([value, text]) => ({ value, text }))
  const days = weekdays.map((text, at) => ({ value: `${at}`, text }))
  const hasTime = frequency !== 'cron' && frequency !== 'hourly'
  return html`<div class="row end">
      ${select({ label: 'When', value: frequency, onInput: (text) => isFrequency(text) && set({ frequency: text }) }, choices)}
      ${frequency === 'weekly' ? select({ label: 'On', value: weekday, onInput: (text) => set({ weekday: text }) }, days) : nothing}
      ${hasTime ? textInput({ label: 'At', value: time, onInput: (text) => set({ time: text }) }) : nothing}
      ${frequency === 'cron' ? textInput({ label: 'Cron expression', value: cron, onInput: (text) => set({ cron: text }) }) : nothing}
      ${textInput({ label: 'Time zone', value: model.timezone, placeholder: valueOf(model.preview)?.timezone, onInput: (text) => send({ type: 'TypedTimezone', text }) })}
    </div>
    <div role="status">
      ${remoteView(model.preview, (found) => html`<p class="hint">${nextRunsText(found)}</p>`)}
    </div>`
}

const startFields = (given: Props): View => {
  const { model, context, send } = given
  const props = { ...given, task: newTaskIn(model.repoPath) }
  return html`${repoSelect(context, model.repoPath, (repo) => send({ type: 'ChoseRepo', repo }))}
    <div class="row pickers">
      ${runnerSelect(props)}
      ${model.workflowName ? nothing : pickerView(props, { agentName: chosenAgent(model, props.task) })}
    </div>
    <div class="row">${optionsButton(props)} ${landCheckbox(props)}</div>
    ${launchDetails(props, { withPrompt: false })} ${accessRadios(props)}`
}

const form = (props: Props): View => {
  const { model, send } = props
  const { editing } = model
  const title = editing ? 'Change the schedule' : 'New schedule'
  return html`<form
    class="card stack start-box"
    aria-label=${title}
    @submit=${handleSubmit(() => send({ type: 'SubmittedSchedule' }))}
  >
    <h2>${title}</h2>
    ${textArea({ id: DESCRIPTION, label: 'What should be done?', required: true, value: model.description, onInput: (text) => send({ type: 'TypedDescription', text }) })}
    ${timingFields(props)} ${editing ? nothing : startFields(props)}
    <div class="row">
      ${actionButton(props, { label: editing ? 'Save' : 'Add the schedule', route: editing ? 'putSchedule' : 'createSchedule', look: 'primary' })}
      ${editing ? button('Discard', () => send({ type: 'ClickedDiscard' }), { look: 'quiet' }) : nothing}
    </div>
    ${model.actingOn === null ? actionFailure(model) : nothing}
  </form>`
}

const runRow = ({ context }: Props, { at, taskId, task, problem }: ScheduledRun): View => {
  const when = ago(at, context.nowMs)
  const why = taskId
    ? (problem ?? 'Its task is not there.')
    : 'Left out, since the run before was still at work.'
  return html`<li class="meta">
    ${
      task
        ? html`<a href=${taskPath(task.id)}>${when}</a> ${statusBadge(task)} ${workBadges(task)}
            ${task.diffSize?.count ? lineCounts(task.diffSize) : task.diffSize ? html`<span>No change</span>` : nothing}`
        : html`<span>${when}</span><span class=${problem ? 'bad-text' : nothing}>${why}</span>`
    }
  </li>`
}

const card = (props: Props, schedule: Schedule): View => {
  const { model, send } = props
  const { id, cron, paused, task, start, runs } = schedule
  const own = { send, model: { action: model.actingOn === id ? model.action : null } }
  const title = firstLine(task.description ?? `Issue ${task.issue}`)
  const access = accessOf({
    sandbox: start.sandbox ?? false,
    unattended: start.unattended ?? false,
  })
  return html`<li class="card stack" aria-label=${title}>
    <h2 class="one-line">${title}</h2>
    <span class="meta">
      ${paused ? badge(['Paused', 'stop', 'neutral']) : nothing}<span>${inWords(cron)}</span>
      <span>${folderName(task.repo ?? '')}</span
      ><span>${start.workflow ?? start.agentName ?? ''}</span><span>${access}</span>
    </span>
    ${paused ? nothing : html`<p class="hint">${nextRunsText(schedule)}</p>`}
    <div class="row">
      ${actionButton(own, { label: 'Run now', route: 'runSchedule', msg: { type: 'ClickedRun', id } })}
      ${actionButton(own, { label: paused ? 'Resume' : 'Pause', route: 'pauseSchedule', msg: { type: 'ClickedPause', id, paused: !paused } })}
      ${button('Change', () => send({ type: 'ClickedEdit', schedule }), { look: 'quiet' })}
      ${button('Delete…', () => send({ type: 'ToggledDelete', id }), { look: 'quiet push' })}
    </div>
    ${
      model.deleting === id
        ? html`<div class="row">
            <span>Delete this schedule? Its tasks stay.</span>
            ${actionButton(own, { label: 'Delete it', route: 'deleteSchedule', look: 'danger', msg: { type: 'ConfirmedDelete', id } })}
            ${button('Keep it', () => send({ type: 'ToggledDelete', id: null }))}
          </div>`
        : nothing
    }
    ${actionFailure(own.model)}
    ${
      runs.length > 0
        ? html`<ul class="stack" aria-label="Past runs">
            ${runs.slice(0, RUNS_SHOWN).map((run) => runRow(props, run))}
          </ul>`
        : nothing
    }
  </li>`
}

export const view = (props: Props): View =>
  html`<div class="narrow stack">
    <h1>Schedules</h1>
    <p class="hint">
      Each run is a new task. They run while this server does, and after a break once for all that
      were missed.
    </p>
    ${remoteView(
      props.model.schedules,
      (all) =>
        html`<ul class="stack">
          ${repeatBy('id', all, (it) => card(props, it))}
        </ul>`,
    )}
    ${form(props)}
  </div>`
