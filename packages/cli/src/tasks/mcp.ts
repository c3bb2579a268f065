// `baton mcp`: tasks as tools for an editor's agent, over standard input and output.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { findRepository, isGitUrl } from '@baton/git'
import {
  defineTool,
  neverAborted,
  overview,
  serveTools,
  type Tool,
  type ToolReply,
} from '@baton/orchestrator'
import { hitsForModel, searchTool, TOOL_HITS, whyForModel, whyTool } from '@baton/orchestrator'
import type { Task, TaskSummary } from '@baton/shared'
import {
  Count,
  described,
  laneOf,
  list,
  Nothing,
  optionals,
  struct,
  Text,
  withDefault,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { version } from '../core/installation.js'
import { stopSignal } from '../core/stop-signal.js'
import { exitCodes, failed, toFailure } from '../core/terminal.js'
import { resultOf } from './describe.js'
import { sendReply } from './replies.js'
import { findTask, request, type Attempt } from './request.js'
import { chooseRepo, openSession, type Session, type SessionOptions } from './session.js'

const LONGEST_WAIT_SECONDS = 50
const POLL_MS = 200

const optionalText = (description: string): t.Type<string> =>
  described(withDefault(t.string, ''), description)

const TaskId = described(Text, "The task's id, or its beginning.")
const Repo = optionalText("The repository's path. By default, this server's.")
const AgentName = optionalText('As list_agents names it.')
const WorkflowName = optionalText('A workflow, such as ralph, in place of an agent.')
const DiffPath = optionalText('One file, to read its patch. Without it, the files are only listed.')
const waitHelp = `Wait this long, at most ${LONGEST_WAIT_SECONDS}, for its agents to stop.`
const WaitSeconds = described(withDefault(Count, 0), waitHelp)

const summarize = TE.map((task: Task) => ({ ...overview(task), result: resultOf(task) }))

const pick = <A>(items: readonly A[], ...keys: readonly (keyof A)[]): readonly object[] =>
  items.map((item) => Object.fromEntries(keys.map((key) => [key, item[key]])))

const waitWhileWorking =
  (session: Session, id: string, seconds: number): Attempt<Task> =>
  async () => {
    await session.takeUp(id)
    const deadlineMs = Date.now() + Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000
    for (;;) {
      const task = await request(session, 'getTask', { params: { id } })()
      const isWorking = E.isRight(task) && laneOf(task.right.status) === 'working'
      if (!isWorking || Date.now() >= deadlineMs) return task
      await sleep(POLL_MS)
    }
  }

const createTools = (connect: () => Promise<Session>, options: SessionOptions): readonly Tool[] => {
  /** Makes a tool's `run` from a function that needs a session. */
  const connected =
    <Input>(run: (session: Session, input: Input) => Attempt<unknown>) =>
    (input: Input): Promise<ToolReply> =>
      pipe(
        TE.tryCatch(connect, toFailure),
        TE.flatMap((session) => run(session, input)),
        TE.bimap(({ message }) => message, JSON.stringify),
      )()
  /** The same for a tool whose input has the beginning of a task's id. */
  const onTask = <Input extends { readonly id: string }>(
    run: (session: Session, task: TaskSummary, input: Input) => Attempt<unknown>,
  ): ((input: Input) => Promise<ToolReply>) =>
    connected((session, input) =>
      TE.flatMap(findTask(session, input.id), (task) => run(session, task, input)),
    )
  /** Outside a repository, the server's own is asked. */
  const repoTop: Attempt<string | undefined> =
    options.url || isGitUrl(options.repo ?? '')
      ? TE.right(options.repo)
      : TE.orElseW(() => TE.right(undefined))(findRepository(options.repo ?? '.', neverAborted))
  return [
    defineTool({
      name: 'create_task',
      description: 'Create a task for coding agents. It does nothing until start_task.',
      input: struct({ description: Text, repo: Repo }),
      run: connected((session, { description, repo }) =>
        pipe(
          repo ? TE.right(repo) : chooseRepo(session, options),
          TE.flatMap((repo) => request(session, 'createTask', { body: { description, repo } })),
          summarize,
        ),
      ),
    }),
    defineTool({
      name: 'start_task',
      description:
        'Start a task in a worktree of its own. This returns at once: follow it with get_task.',
      input: struct({ id: TaskId, agentName: AgentName, workflow: WorkflowName }),
      run: onTask((session, task, { agentName, workflow }) => {
        const body = { agentName: agentName || null, workflow: workflow || null }
        return summarize(request(session, 'startTask', { params: task, body }))
      }),
    }),
    defineTool({
      name: 'get_task',
      description: "Read a task's status, handoffs and result.",
      input: struct({ id: TaskId, waitSeconds: WaitSeconds }),
      readOnly: true,
      run: onTask((session, task, { waitSeconds }) =>
        summarize(waitWhileWorking(session, task.id, waitSeconds)),
      ),
    }),
    defineTool({
      name: 'list_tasks',
      description: 'List the 50 tasks that changed last.',
      input: optionals({ search: t.string }),
      readOnly: true,
      run: connected((session, { search }) =>
        pipe(
          request(session, 'listTasks', { query: { q: search, limit: 50 } }),
          TE.map(({ items }) => pick(items, 'id', 'description', 'status')),
        ),
      ),
    }),
    defineTool({
      name: 'get_diff',
      description: 'Read what a task has changed.',
      input: struct({ id: TaskId, path: DiffPath }),
      readOnly: true,
      run: onTask((session, task, { path }) =>
        request(session, 'diff', { params: task, query: path ? { path } : { patches: false } }),
      ),
    }),
    defineTool({
      name: 'answer_task',
      description:
        "Answer a task's open questions, one text each, or else send its agent a message.",
      input: struct({ id: TaskId, answers: list(Text) }),
      run: onTask((session, task, { answers }) =>
        task.permissions.length > 0
          ? TE.left(failed('The task waits for a permission, which only the user can give.'))
          : summarize(sendReply(session, task, answers)),
      ),
    }),
    defineTool({
      name: 'cancel_task',
      description: "Stop a task's agents. Its files are kept.",
      input: struct({ id: TaskId }),
      run: onTask((session, task) => summarize(request(session, 'cancelTask', { params: task }))),
    }),
    defineTool({
      ...whyTool,
      run: connected((session, line) =>
        TE.flatMap(repoTop, (repo) =>
          TE.map(whyForModel)(request(session, 'why', { query: { ...line, repo } })),
        ),
      ),
    }),
    defineTool({
      ...searchTool,
      run: connected((session, { query: q }) =>
        TE.flatMap(repoTop, (repo) =>
          TE.map(hitsForModel)(
            request(session, 'search', { query: { q, repo, limit: TOOL_HITS } }),
          ),
        ),
      ),
    }),
    defineTool({
      name: 'list_agents',
      description: 'List the agents that can be given a task.',
      input: Nothing,
      readOnly: true,
      run: connected((session) =>
        pipe(
          chooseRepo(session, options),
          TE.flatMap((repo) => request(session, 'listAgents', { query: { repo } })),
          TE.map(({ items }) => pick(items, 'name', 'description', 'provider', 'available')),
        ),
      ),
    }),
  ]
}

/** Connects only at the first call, so that an idle editor does not lock out `baton serve`. */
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
  const close = await serveTools(createTools(connect, options), version)
  await Promise.race([once(process.stdin, 'end'), stopSignal()])
  await close()
  await (await current)?.close()
  return exitCodes.done
}
