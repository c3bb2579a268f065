import type { Race } from '@baton/shared'
import { clip, firstLine, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  actionButton,
  actionFailure,
  ago,
  badge,
  folderName,
  handleSubmit,
  remoteView,
  select,
  textArea,
  type Badge,
} from '../../controls/index.js'
import { racePath, type View, type ViewProps } from '../../core/index.js'
import { agentChoices } from '../agents/choices.js'
import { newTaskIn } from '../agents/setup.js'
import { accessRadios } from '../permissions/view-access.js'
import { repoFields } from '../repositories/view-picker.js'
import type { Model, Msg } from './update-races.js'
import { entrantsView } from './view-entrants.js'

type Props = ViewProps<Model, Msg>

const TITLE_CHARS = 100

export const titleOf = ({ description }: Race): string => clip(firstLine(description), TITLE_CHARS)

export const raceBadge = ({ state, kept }: Race): Badge =>
  state === 'running'
    ? ['Running', 'spinner', 'working']
    : kept
      ? ['One is kept', 'check', 'good']
      : ['Decided', 'hand', 'attention']

const form = (props: Props): View => {
  const { model, send } = props
  const judges = [{ value: '', text: 'None' }, ...agentChoices(model.agents)]
  return html`<form
    class="card stack"
    aria-label="New race"
    @submit=${handleSubmit(() => send({ type: 'SubmittedRace' }))}
  >
    ${textArea({ label: 'Description', required: true, rows: 4, value: model.description, onInput: (text) => send({ type: 'TypedJob', text }) })}
    ${repoFields(props)}
    ${model.repo && !model.repo.check ? html`<p class="hint">This repository has no check, so no entrant can pass one.</p>` : nothing}
    ${entrantsView(props, 2)}
    <div class="row end">
      ${select({ label: 'Judge', value: model.judge, onInput: (name) => send({ type: 'ChoseJudge', name }) }, judges)}
      <span class="hint grow"
        >A judge ranks those that pass. It is not told whose work it sees.</span
      >
    </div>
    ${accessRadios({ ...props, task: newTaskIn(model.repoPath?.trim() ?? '') })}
    <div class="row">
      ${actionButton(props, { label: `Start ${plural(model.entrants.length, 'entrant')}`, route: 'createRace', look: 'primary' })}
    </div>
    ${actionFailure(model)}
  </form>`
}

const card = ({ context }: Props, race: Race): View =>
  html`<li>
    <a class="task-card card stack" href=${racePath(race.id)}>
      <span class="task-title">${titleOf(race)}</span>
      <span class="meta">
        ${badge(raceBadge(race))}<span>${folderName(race.repo)}</span
        ><span>${plural(race.entrants.length, 'entrant')}</span>
        <span class="push">${ago(race.createdAt, context.nowMs)}</span>
      </span>
    </a>
  </li>`

export const view = (props: Props): View =>
  html`<div class="narrow stack">
    <h1>Races</h1>
    <p class="hint">
      One job goes to several programs or models, from the same commit. You keep the best result.
    </p>
    ${form(props)}
    ${remoteView(
      props.model.races,
      (races) =>
        html`<ul class="stack">
          ${races.map((race) => card(props, race))}
        </ul>`,
    )}
  </div>`
