import { MAX_ENTRANTS } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, select, type Choice } from '../../controls/index.js'
import { valueOf, type MsgOf, type View, type ViewProps } from '../../core/index.js'
import { agentChoices, programChoices } from '../agents/choices.js'
import { findModel } from '../models/choice.js'
import { providerOf, type EntrantDraft, type handlers, type Model } from './entrants.js'

type Props = ViewProps<Model, MsgOf<typeof handlers>>

const OWN: Choice = { value: '', text: "The agent's own" }

const row = (
  { model, context, send }: Props,
  entrant: EntrantDraft,
  at: number,
  least: number,
): View => {
  const provider = providerOf(model, entrant)
  const hasProgram = valueOf(context.server)?.programs.some((it) => it.provider === provider)
  const models = model.modelLists[provider] ?? []
  const efforts = findModel(models, entrant.model || null)?.efforts ?? []
  const reach = (name: string): void => send({ type: 'ReachedEntrant', provider: name })
  const field = (label: string, field: keyof EntrantDraft, choices: readonly Choice[]): View => {
    const onInput = (value: string): void => {
      send({ type: 'PickedEntrant', at, field, value })
      if (field === 'provider') reach(value)
    }
    return select({ label, value: entrant[field], onInput }, choices)
  }
  const settings = html`${field('Program', 'provider', [OWN, ...programChoices(context)])}
  ${field('Model', 'model', [OWN, ...models.map(({ id, name }) => ({ value: id, text: name }))])}
  ${efforts.length > 0 ? field('Effort', 'effort', [OWN, ...efforts.map((value) => ({ value, text: value }))]) : nothing}`
  const remove = button('Remove', () => send({ type: 'RemovedEntrant', at }), {
    look: 'quiet',
    name: `Remove entrant ${at + 1}`,
  })
  const onNear = (): void => void (hasProgram && reach(provider))
  return html`<div
    class="row end entrant"
    role="group"
    aria-label="Entrant ${at + 1}"
    @focusin=${onNear}
    @pointerenter=${onNear}
  >
    ${field('Agent', 'agentName', agentChoices(model.agents))} ${hasProgram ? settings : nothing}
    ${model.entrants.length > least ? remove : nothing}
  </div>`
}

export const entrantsView = (props: Props, least: number): View =>
  html`${props.model.entrants.map((entrant, at) => row(props, entrant, at, least))}
    <div class="row">
      ${button('Add an entrant', () => props.send({ type: 'AddedEntrant' }), { look: 'quiet', icon: 'plus', disabled: props.model.entrants.length >= MAX_ENTRANTS })}
    </div>`
