// The queries that the protocol itself can answer. Each opens a session and sends it no prompt.
import { client, methods, RequestError, type ClientContext } from '@agentclientprotocol/sdk'
import { describeFailure, describeStartFailure } from '@baton/process'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { endingForError, type Login } from '../../turn/endings.js'
import type { Answer, ProgramQueries, Query } from '../../turn/queries.js'
import type { Command } from '../../turn/turn.js'
import { commandList } from './commands.js'
import { errorOf } from './errors.js'
import { modelsIn } from './models.js'
import { initialize } from './session.js'
import { connect } from './transport.js'

type Commands = ReturnType<typeof commandList>

/** Starts the program, lets `use` ask it something, and ends it. */
export const withAgent = async <A>(
  query: Query,
  login: Login,
  { argv, env }: Command,
  use: (agent: ClientContext, commands: Commands) => Promise<A>,
): Answer<A> => {
  const program = await query.launch(argv, env)
  if (E.isLeft(program)) return E.left(describeStartFailure(program.left))
  const commands = commandList()
  const { stream, closed, isClosed } = connect(program.right, { onUpdate: commands.read })
  const answer = await client({ name: 'baton' })
    .connectWith(stream, (agent) => initialize(agent).then(() => use(agent, commands)))
    .then(E.right, (error: unknown) => E.left(error))
  const hasExited = isClosed()
  await program.right.close(0)
  const outcome = await closed
  if (E.isRight(answer)) return answer
  const ending = answer.left instanceof RequestError && endingForError(login, errorOf(answer.left))
  if (ending && 'error' in ending) return E.left(ending.error)
  if (!hasExited) return E.left(`${login.label} failed: ${messageOf(answer.left)}`)
  return E.left(describeFailure(outcome) ?? `${login.label} exited before it answered.`)
}

/** `findProblem` says why the program must not start in the query's folder, or gives null. */
export const protocolQueries = (
  login: Login,
  commandFor: (query: Query) => Command,
  findProblem: (query: Query) => string | null = () => null,
): Required<Pick<ProgramQueries, 'listModels' | 'listCommands'>> => {
  const ask = async <A>(
    query: Query,
    read: (reply: unknown, commands: Commands) => A | Promise<A>,
  ): Answer<A> => {
    const problem = findProblem(query)
    if (problem) return E.left(problem)
    const settings = { cwd: query.cwd, mcpServers: [] }
    return withAgent(query, login, commandFor(query), async (agent, commands) =>
      read(await agent.request(methods.agent.session.new, settings), commands),
    )
  }
  return {
    listModels: (query) => ask(query, modelsIn),
    listCommands: (query) => ask(query, (_, commands) => commands.wait()),
  }
}
