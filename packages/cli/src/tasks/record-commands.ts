// `baton search` and `baton usage`.
import { expandPath, isGitUrl } from '@baton/git'
import type { SearchHit, SpendingRow } from '@baton/shared'
import { plural, spendingCsv, type Grouping } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { exitCodes, formatTable, printResult, printStatus, sanitize } from '../core/terminal.js'
import { dollars, minuteOf, shortId } from './describe.js'
import { request } from './request.js'
import { withSession, type SessionOptions } from './session.js'

interface Filters extends SessionOptions {
  readonly from?: string
  readonly to?: string
}

const filtersOf = ({
  repo,
  url,
  from,
  to,
}: Filters): Partial<Record<'repo' | 'from' | 'to' | 'timeZone', string>> => ({
  repo: !repo || url || isGitUrl(repo) ? repo : expandPath(repo),
  from,
  to,
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
})

const describeHit = ({
  taskId,
  title,
  kind,
  handoffIndex,
  agentName,
  at,
  snippet,
}: SearchHit): string => {
  const place = handoffIndex === null ? kind : `${kind} of handoff ${handoffIndex}, ${agentName}`
  return `${shortId(taskId)}  ${title}  (${place}, ${minuteOf(at)})\n  ${snippet}`
}

export const search = (
  words: readonly string[],
  options: Filters & { readonly agent?: string; readonly limit?: number },
): Promise<number> =>
  withSession(options, (session) => {
    const query = {
      q: words.join(' '),
      agent: options.agent,
      limit: options.limit,
      ...filtersOf(options),
    }
    return pipe(
      request(session, 'search', { query }),
      TE.map((found) => {
        printResult(
          options,
          found,
          sanitize(found.items.map(describeHit).join('\n')) || 'Nothing was found.',
        )
        if (found.next) printStatus('There are more. Add words, or raise --limit.')
        if (!found.complete)
          printStatus('The index is not up to date yet, so hits may be missing. Search again.')
        return exitCodes.done
      }),
    )
  })

const toCells = (row: SpendingRow): readonly string[] => [
  row.key,
  ...[row.handoffs, row.inputTokens, row.outputTokens].map(
    (it) => it?.toLocaleString('en-US') ?? 'unknown',
  ),
  dollars(row.costUsd) + (row.costUsd !== null && row.turnsWithoutCost > 0 ? '+' : ''),
  ...[row.landedUsd, row.thrownAwayUsd].map(dollars),
]

export const usage = (
  options: Filters & { readonly by: Grouping; readonly csv?: boolean },
): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      request(session, 'usage', { query: { by: options.by, ...filtersOf(options) } }),
      TE.map((spent) => {
        const { items, total } = spent
        const heads = [
          options.by.toUpperCase(),
          'HANDOFFS',
          'IN',
          'OUT',
          'COST',
          'LANDED',
          'THROWN AWAY',
        ]
        const table =
          items.length > 0
            ? formatTable([heads, ...[...items, total].map(toCells)])
            : 'No agent has run.'
        printResult(options, spent, options.csv ? sanitize(spendingCsv(items).trimEnd()) : table)
        if (total.turnsWithoutCost > 0)
          printStatus(
            `The cost leaves out ${plural(total.turnsWithoutCost, 'turn')} whose program told none.`,
          )
        return exitCodes.done
      }),
    ),
  )
