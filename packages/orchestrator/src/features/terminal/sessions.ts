// The conversations that the agent programs keep for themselves.
import { findProvider, type Exchange, type PastSession } from '@baton/agents'
import type { NewActivity } from '@baton/store'
import { orFail, type Fallible } from '../../engine/failure.js'
import { limitOutput } from '../../ports/output-limit.js'
import type { ProgramPlace, Programs } from '../../ports/ports.js'

/** The prompt of the handoff that stands for a visit which cannot be read. */
export const UNREAD_VISIT = '[What was said in the terminal could not be read.]'

export const noTerminal = (provider: string): string =>
  `Baton cannot read the conversations of ${findProvider(provider)?.vendor?.label ?? provider}, or open them in a terminal.`

export const readSession = (
  programs: Programs,
  place: ProgramPlace,
  session: string,
  signal: AbortSignal,
): Fallible<PastSession> =>
  orFail(
    'unusable',
    noTerminal(place.provider),
  )(programs.ask(place, (program, query) => program.readSession?.(query, session), signal))

/** What was said and done in some exchanges, as the activity of one handoff. */
export const activityOf = (
  exchanges: readonly Exchange[],
  place: Pick<NewActivity, 'taskId' | 'handoffIndex' | 'timestamp'>,
): readonly NewActivity[] => {
  const events: NewActivity[] = []
  const output = limitOutput((event) => events.push({ ...event, ...place, phaseIndex: null }))
  exchanges.forEach(({ input, activity }, position) => {
    // The first message is the handoff's prompt.
    if (position > 0) output.emit({ type: 'user', content: input })
    activity.forEach(output.emit)
  })
  output.end()
  return events
}
