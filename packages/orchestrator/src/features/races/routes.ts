import { randomUUID } from 'node:crypto'
import {
  DEFAULT_AGENT,
  fitsInPrompt,
  fitsProgram,
  noObstacle,
  raceStream,
  toEntries,
  toRace,
} from '@baton/domain'
import type { Seat } from '@baton/domain'
import { folderWithin, planWorktree } from '@baton/git'
import type { Entrant } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { ChoicePorts } from '../models/choose.js'
import { chooseSandbox, type AccessPorts } from '../permissions/access.js'
import { repoForTask } from '../repositories/find.js'
import { chooseContestant } from './entrants.js'

const USUAL_JUDGE = 'reviewer'
const RUNNING = 'The race is running. Keep an entrant, or cancel their tasks, first.'

export const raceRoutes = defineRoutes(
  (ports: ChoicePorts & AccessPorts & Ports<'races' | 'repos' | 'server'>) => {
    const { races, repos, store } = ports

    const seat = (repo: string, entrant: Entrant, usualAgent: string): Fallible<Seat> =>
      pipe(
        chooseContestant(ports, repo, entrant, usualAgent),
        TE.map((contestant) => ({ ...contestant, taskId: randomUUID() })),
      )

    return {
      createRace: ({ body, request, signal }) => {
        const { description, judge = null, baseBranch = null, unattended = false } = body
        const asJudge =
          judge === true ? {} : typeof judge === 'string' ? { agentName: judge } : judge
        return pipe(
          TE.fromEither(fitsInPrompt('description', description)),
          TE.flatMap(() => repoForTask(ports, body.repo, signal)),
          TE.bindTo('repo'),
          TE.bind('folder', ({ repo }) => fromPromise(() => folderWithin(repo, body.repo ?? repo))),
          TE.bind('entrants', ({ repo }) =>
            TE.traverseSeqArray((entrant: Entrant) =>
              TE.tapEither(seat(repo, entrant, DEFAULT_AGENT), ({ agent }) =>
                fitsProgram('description', description, agent),
              ),
            )(body.entrants),
          ),
          TE.bind('judge', ({ repo }): Fallible<Seat | null> =>
            asJudge ? seat(repo, asJudge, USUAL_JUDGE) : skip,
          ),
          TE.bind('sandbox', ({ repo }) =>
            chooseSandbox(ports, { repoPath: repo, sandbox: false }, body.sandbox),
          ),
          TE.bind('base', ({ repo }) =>
            pipe(
              planWorktree({ repo, name: 'race', base: null, baseBranch }, signal),
              TE.map(({ base }) => base),
              TE.orElseW(({ detail }) => fail('unusable', detail)),
            ),
          ),
          TE.bind('budget', () =>
            fromPromise(async () => ({ ...(await store.readSettings()).budget, ...body.budget })),
          ),
          TE.flatMap(({ repo, ...found }) => {
            const id = races.newId()
            const fact = {
              type: 'RaceCreated',
              id,
              description,
              unattended,
              repo: repos.addressOf(repo),
              ...found,
            } as const
            return races.create(id, toEntries(0, [fact], new Date().toISOString()), { request })
          }),
          // Each task that the reply names can be read at once.
          TE.flatMap(({ id }) =>
            races.waitUntil(
              id,
              ({ seated, entrants, kept }) => seated.length >= entrants.length || kept !== null,
              signal,
            ),
          ),
          TE.map(toRace),
        )
      },

      listRaces: () =>
        pipe(
          races.list,
          TE.map((all) => ({ items: all.map(toRace) })),
        ),

      getRace: ({ params }) => TE.map(toRace)(races.read(params.id)),

      keepEntrant: ({ params: { id }, body: { taskId }, request, signal }) =>
        pipe(
          ports.tasks.read(taskId),
          TE.flatMap(() => races.execute(id, { type: 'EntrantKept', taskId }, { request })),
          TE.flatMap(() => races.waitUntil(id, ({ cleared }) => cleared !== null, signal)),
          TE.map(toRace),
        ),

      deleteRace: ({ params: { id } }) =>
        TE.as(
          races.remove(id, (race) => noObstacle(raceStream.isBusy(race) ? RUNNING : null)),
          { id },
        ),
    }
  },
)
