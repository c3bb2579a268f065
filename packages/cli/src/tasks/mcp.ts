// `baton mcp`: tasks as tools for an editor's agent, over standard input and output.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { defineTool, overview, serveTools, type Tool, type ToolReply } from '@baton/orchestrator'
import type { Result, Task } from '@baton/shared'
import {
  Count,
  described,
  laneOf,
  list,
  messageOf,
  Nothing,
  optionals,
  struct,
  Text,
  withDefault,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { version } from '../installation.js'
import { stopSignal } from '../stop-signal.js'
import { exitCodes } from '../terminal.js'
import { resultOf } from './describe.js'
import { reply } from './replying.js'
import { repoFor } from './run.js'
import { accepted, openSession, wholeId, type Session, type SessionOptions } from './session.js'

const LONGEST_WAIT_SECONDS = 50
const POLL_MS = 200

const id = described(Text, "The task's id, or its beginning.")
const optional = (description: string): t.Type<string> =>
  described(withDefault(t.string, ''), description)

const shown = (task: Task): object => ({ ...overview(task), result: resultOf(task) })

const toolsOf = (connect: () => Promise<Session>, options: SessionOptions): readonly Tool[] => {
  const using = (use: (session: Session) => Promise<unknown>): Promise<ToolReply> =>
    connect()
      .then(use)
      .then(
        (value) => E.right(JSON.stringify(value)),
        (error: unknown) => E.left(messageOf(error)),
      )
  const onTask = (
    typed: string,
    act: (session: Session, params: { id: string }) => Promise<Result<Task>>,
  ): Promise<ToolReply> =>
    using(async (session) =>
      shown(await accepted(act(session, { id: await wholeId(session, typed) }))),
    )
  return [
    defineTool({
      name: 'create_task',
      description: 'Create a task for coding agents. It does nothing until start_task.',
      input: struct({
        description: Text,
        repo: optional("The repository's path. By default, this server's."),
      }),
      run: ({ description, repo }) =>
        using(async (session) =>
          shown(
            await accepted(
              session.call('createTask', {
                body: { description, repo: repo || (await repoFor(session, options)) },
              }),
            ),
          ),
        ),
    }),
    defineTool({
      name: 'start_task',
      description:
        'Start a task in a worktree of its own. This returns at once: follow it with get_task.',
      input: struct({
        id,
        agentName: optional('As list_agents names it.'),
        workflow: optional('A workflow, such as ralph, in place of an agent.'),
      }),
      run: (asked) =>
        onTask(asked.id, ({ call }, params) =>
          call('startTask', {
            params,
            body: { agentName: asked.agentName || null, workflow: asked.workflow || null },
          }),
        ),
    }),
    defineTool({
      name: 'get_task',
      description: "Read a task's status, handoffs and result.",
      input: struct({
        id,
        waitSeconds: described(
          withDefault(Count, 0),
          `Wait this long, at most ${LONGEST_WAIT_SECONDS}, for its agents to stop.`,
        ),
      }),
      readOnly: true,
      run: (asked) =>
        onTask(asked.id, async ({ call, takeUp }, params) => {
          await takeUp(params.id)
          for (
            const untilMs = Date.now() + Math.min(asked.waitSeconds, LONGEST_WAIT_SECONDS) * 1000;
            ;
            await sleep(POLL_MS)
          ) {
            const task = await call('getTask', { params })
            if (E.isLeft(task) || laneOf(task.right.status) !== 'working' || Date.now() >= untilMs)
              return task
          }
        }),
    }),
    defineTool({
      name: 'list_tasks',
      description: 'List the 50 tasks that changed last.',
      input: optionals({ search: t.string }),
      readOnly: true,
      run: ({ search: q }) =>
        using(async ({ call }) =>
          (await accepted(call('listTasks', { query: { q, limit: 50 } }))).items.map(
            ({ id, description, status }) => ({ id, description, status }),
          ),
        ),
    }),
    defineTool({
      name: 'get_diff',
      description: 'Read what a task has changed.',
      input: struct({
        id,
        path: optional('One file, to read its patch. Without it, the files are only listed.'),
      }),
      readOnly: true,
      run: (asked) =>
        using(async (session) =>
          accepted(
            session.call('diff', {
              params: { id: await wholeId(session, asked.id) },
              query: asked.path ? { path: asked.path } : { patches: false },
            }),
          ),
        ),
    }),
    defineTool({
      name: 'answer_task',
      description:
        "Answer a task's open questions, one text each, or else send its agent a message.",
      input: struct({ id, answers: list(Text) }),
      run: (asked) =>
        onTask(asked.id, async (session, params) => {
          const task = await accepted(session.call('getTask', { params }))
          if (task.permissions.length > 0)
            throw new Error('The task waits for a permission, which only the user can give.')
          return reply(session, task, asked.answers)
        }),
    }),
    defineTool({
      name: 'cancel_task',
      description: "Stop a task's agents. Its files are kept.",
      input: struct({ id }),
      run: (asked) => onTask(asked.id, ({ call }, params) => call('cancelTask', { params })),
    }),
    defineTool({
      name: 'list_agents',
      description: 'List the agents that can be given a task.',
      input: Nothing,
      readOnly: true,
      run: () =>
        using(async (session) => {
          const { items } = await accepted(
            session.call('listAgents', { query: { repo: await repoFor(session, options) } }),
          )
          return items.map(({ name, description, provider, available }) => ({
            name,
            description,
            provider,
            available,
          }))
        }),
    }),
  ]
}

/** It connects at the first call, so that an idle editor does not keep `baton serve` from its folder. */
export const mcp = async (options: SessionOptions): Promise<number> => {
  let current: Promise<Session | null> = Promise.resolve(null)
  const connect = (): Promise<Session> => {
    const next = current.then(async (known) => {
      if (known && (known.alone || E.isRight(await known.call('health', {})))) return known
      const session = await openSession(options)
      return session.takeUp().then(() => session)
    })
    current = next.catch(() => null)
    return next
  }
  const close = await serveTools(toolsOf(connect, options), version)
  await Promise.race([once(process.stdin, 'end'), stopSignal()])
  await close()
  await (await current)?.close()
  return exitCodes.done
}
