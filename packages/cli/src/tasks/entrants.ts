// Reads the flag --entrant.
import type { Entrant } from '@baton/shared/internal'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { request, type Attempt } from './request.js'
import type { Session } from './session.js'

/** `NAME`, `NAME:MODEL` or `NAME:MODEL@EFFORT`. A name that no agent has is taken as a program's. */
export const parseEntrant = (text: string, agentNames: readonly string[]): Entrant => {
  const [, name = '', model, effort] = /^(.*?)(?::(.*?))?(?:@([a-z]+))?$/s.exec(text.trim()) ?? []
  const isAgent = agentNames.some((it) => it.toLowerCase() === name.toLowerCase())
  return {
    ...(isAgent ? { agentName: name } : { provider: name.toLowerCase() }),
    ...(model && { model }),
    ...(effort && { effort }),
  }
}

export const entrantReader = (
  session: Session,
  repo?: string,
): Attempt<(text: string) => Entrant> =>
  TE.map(
    ({ items }: { items: readonly { name: string }[] }) =>
      (text: string) =>
        parseEntrant(
          text,
          items.map(({ name }) => name),
        ),
  )(request(session, 'listAgents', { query: { repo } }))
