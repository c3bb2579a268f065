// Checks the program, model and effort that a request asks for, against the program's own list.
import { findProviderProblem, findProvider } from '@baton/agents'
import { hasSameSettings, nextChoice, withChoice, type AskedSettings } from '@baton/domain'
import type { Agent } from '@baton/shared'
import { clip, type ModelChoice, type ModelInfo } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'

export type ChoicePorts = Ports<'agents' | 'programs' | 'machine' | 'workers' | 'store'>

/** A model that was added a moment ago is not refused for an older list. */
const FRESH_MS = 2000

export const asksForChoice = ({ provider, model, effort }: AskedSettings): boolean =>
  [provider, model, effort].some((it) => it !== undefined)

const findModel = (models: readonly ModelInfo[], name: string | null): ModelInfo | undefined =>
  models.find(({ id, aliases, isDefault }) =>
    name === null ? isDefault : id === name || aliases.includes(name),
  )

interface Request {
  readonly repo: string
  readonly agentName: string
  /** The choice that is in force. */
  readonly earlier: ModelChoice | null
  readonly asked: AskedSettings
}

export interface Chosen {
  /** With the choice applied. */
  readonly agent: Agent
  /** Null when the request asked for none. */
  readonly choice: ModelChoice | null
}

/** An effort that was picked for another model is dropped where this model lacks it. */
const checkEffort = (
  choice: ModelChoice,
  { asked }: Request,
  name: string,
  efforts: readonly string[],
): Fallible<ModelChoice> => {
  if (choice.effort === null || efforts.includes(choice.effort)) return TE.right(choice)
  if (asked.effort === undefined) return TE.right({ ...choice, effort: null })
  const offered =
    efforts.length > 0 ? `It has ${efforts.join(', ')}.` : 'It has no levels of effort.'
  return fail('unusable', `${name} has no effort "${clip(choice.effort, 100)}". ${offered}`)
}

/** A program's conversation keeps its last model, so going back to the default means naming that. */
const leavesPickedModel = ({ earlier }: Request, own: Agent, choice: ModelChoice): boolean => {
  const [before, after] = [withChoice(own, earlier), withChoice(own, choice)]
  return before.provider === after.provider && before.model !== null && after.model === null
}

const checkModel = (
  { programs }: ChoicePorts,
  request: Request,
  own: Agent,
  choice: ModelChoice,
): Fallible<ModelChoice> => {
  const { provider, model } = withChoice(own, choice)
  // An agent's file may name any model that its program takes, listed or not.
  const isOwn = provider === own.provider && model === own.model
  const isUnknown = (models: readonly ModelInfo[] | null): models is readonly ModelInfo[] =>
    model !== null && !isOwn && Boolean(models?.length) && !findModel(models ?? [], model)
  return pipe(
    programs.models(provider, request.repo),
    TE.flatMap((models) =>
      isUnknown(models) ? programs.models(provider, request.repo, FRESH_MS) : TE.right(models),
    ),
    TE.flatMap((models) => {
      const found = findModel(models ?? [], model)
      const named = leavesPickedModel(request, own, choice) ? (found?.id ?? null) : choice.model
      if (found) return checkEffort({ ...choice, model: named }, request, found.name, found.efforts)
      if (!isUnknown(models)) return TE.right(choice)
      const ids = clip(models.map(({ id }) => id).join(', '), 1000)
      return fail(
        'unusable',
        `${provider} has no model "${clip(model ?? '', 100)}". It has ${ids}.`,
      )
    }),
  )
}

const check = (
  ports: ChoicePorts,
  request: Request,
  own: Agent,
  choice: ModelChoice,
): Fallible<ModelChoice> => {
  const { provider } = withChoice(own, choice)
  const entry = findProvider(provider)
  // A worker's programs, and their lists, need not be this server's.
  const problem = findProviderProblem(provider, ports.workers ? null : ports.machine.env)
  if (!entry || problem) return fail('unusable', problem ?? provider)
  if (!entry.vendor && provider !== own.provider)
    return fail(
      'unusable',
      `The provider ${provider} needs a command, so only an agent's file can choose it.`,
    )
  const names = (choice.model ?? choice.effort) !== null || leavesPickedModel(request, own, choice)
  const needsList = entry.can.models && !ports.workers && names
  return pipe(
    entry.can.effort ? TE.right(choice) : checkEffort(choice, request, provider, []),
    TE.flatMap((fitted) =>
      needsList ? checkModel(ports, request, own, fitted) : TE.right(fitted),
    ),
  )
}

/** Reads an agent's file, and applies what the user has picked for it, now or earlier. */
export const chooseAgent = (ports: ChoicePorts, request: Request): Fallible<Chosen> =>
  TE.flatMap(ports.agents.resolve(request.repo, request.agentName), (own): Fallible<Chosen> => {
    const { earlier, asked } = request
    const wanted = nextChoice(own, earlier, asked)
    if (!wanted) return TE.right({ agent: withChoice(own, earlier), choice: null })
    const isInForce = earlier?.agentName === own.name && hasSameSettings(earlier, wanted)
    return pipe(
      isInForce ? TE.right(wanted) : check(ports, request, own, wanted),
      TE.map((choice) => ({ agent: withChoice(own, choice), choice })),
    )
  })
