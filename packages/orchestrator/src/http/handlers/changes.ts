import { randomUUID } from 'node:crypto'
import type { Agent, Task } from '@baton/shared'
import { defaultAgentName, isBusy, toTask, type TaskState } from '@baton/shared/internal'
import type { KeyedRequest } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type UserCommand } from '../../core/command.js'
import { allowed, fitsPrompt, given, unless } from '../../core/guards.js'
import { recipientName } from '../../core/starting.js'
import type { Services } from '../../runtime/services.js'
import { andThen, type Outcome } from '../../runtime/outcome.js'
import { awaitChange } from '../../runtime/tasks.js'
import { attachmentPath, faultOfFilename } from '../../workspace/attachments.js'
import type { Handlers, ServerFacts } from '../handler.js'
import { repoAt } from './repos.js'
import { prepareRun } from '../../workflows/prepare-run.js'
import { release } from '../../review/clean.js'
import { branchIn, tipOf } from '../../workspace/git.js'

/** Longer than it takes to interrupt, terminate and kill a program. */
const STOP_WAIT_MS = 15_000

interface Target {
  readonly params: { readonly id: string }
  readonly request?: KeyedRequest
}

type Names =
  | 'createTask'
  | 'deleteTask'
  | 'planTask'
  | 'putPlan'
  | 'startTask'
  | 'answer'
  | 'sendMessage'
  | 'withdrawMessages'
  | 'decidePermission'
  | 'cancelTask'
  | 'completeTask'
  | 'resumeTask'
  | 'restartTurn'
  | 'addAttachment'
  | 'deleteAttachment'

const isStopping = (state: TaskState): boolean =>
  state.open.some(({ abandoned }) => abandoned) || state.executor.stage === 'stale'

export const changeHandlers = (services: Services, server: ServerFacts): Pick<Handlers, Names> => {
  const { tasks, agents, workspace, store } = services

  const run = async (
    { params, request }: Target,
    command: UserCommand,
    attachments?: ReadonlyMap<string, Uint8Array>,
  ): Promise<Outcome<Task>> =>
    E.map(toTask)(await tasks.execute(params.id, command, { request, attachments }))

  /** For a command that needs agents from the task's repository. */
  const runWith = (
    call: Target,
    build: (
      state: TaskState,
      find: (name: string) => Promise<Outcome<Agent>>,
    ) => Promise<Outcome<UserCommand>>,
  ): Promise<Outcome<Task>> =>
    andThen(tasks.read(call.params.id), (state) =>
      andThen(
        build(state, (name) => agents.resolve(state.repo, name)),
        (command) => run(call, command),
      ),
    )

  /** Waits for the programs of a task that has just settled to end. */
  const afterStopping = async (id: string): Promise<Outcome> => {
    const waited = new AbortController()
    const timer = setTimeout(() => waited.abort(), STOP_WAIT_MS)
    const atRest = awaitChange(tasks, id, waited.signal, ({ state }) =>
      isStopping(state) ? null : state,
    )
    try {
      return await andThen(tasks.read(id), async (state) =>
        E.right((isStopping(state) ? await atRest : null) ?? state),
      )
    } finally {
      clearTimeout(timer)
      waited.abort()
    }
  }

  const stop = (call: Target, command: UserCommand): Promise<Outcome<Task>> =>
    andThen(run(call, command), async () => E.map(toTask)(await afterStopping(call.params.id)))

  return {
    createTask: async ({
      body: { description, repo: asked, baseBranch = null, agentName, isChat = false },
      request,
    }) =>
      andThen(fitsPrompt('description', description), () =>
        andThen(asked ? repoAt(services, asked) : E.right(server.repo), async (found) => {
          const repo = found ?? (await workspace.scratchRepo())
          if (
            baseBranch &&
            !(await tipOf(repo, baseBranch)) &&
            baseBranch !== (await branchIn(repo))
          )
            return refuse(
              'unusable',
              `baseBranch must be a local branch, and ${repo} has none named "${baseBranch}".`,
            )
          return andThen(
            agentName ? agents.resolve(repo, agentName) : E.right(null),
            async (agent) => {
              const { budget } = await store.readSettings()
              const fields = {
                id: randomUUID(),
                description,
                repo: services.repos.addressOf(repo),
                budget,
                isChat,
                baseBranch,
                defaultAgent: agent?.name ?? null,
              }
              return E.right(
                toTask(await tasks.create({ type: 'TaskCreated', ...fields }, { request })),
              )
            },
          )
        }),
      ),
    deleteTask: ({ params: { id } }) =>
      afterStopping(id).then(() =>
        tasks.remove(id, (state) => {
          const busy = unless(
            isBusy(state) ? 'The task is still stopping. Try again in a moment.' : null,
          )
          return andThen(
            given([allowed(state, 'delete'), busy], () => E.right(null)),
            async () => {
              const { keptRef, detail } = await release(services, state)
              return E.right({ id, keptRef, detail })
            },
          )
        }),
      ),
    planTask: (call) =>
      runWith(call, (_, find) =>
        andThen(find(call.body.agentName ?? 'planner'), (agent) =>
          E.right({ type: 'Plan', agent }),
        ),
      ),
    putPlan: (call) =>
      runWith(call, (_, find) =>
        andThen(call.body.assignedAgent ? find(call.body.assignedAgent) : E.right(null), (agent) =>
          E.right({ type: 'SetPlan', plan: { ...call.body, assignedAgent: agent?.name ?? null } }),
        ),
      ),
    startTask: (call) => {
      const { agentName, workflow, prompt = null, budget = null, unattended } = call.body
      if (workflow && agentName)
        return Promise.resolve(refuse('malformed', 'Give agentName or workflow, not both.'))
      if (workflow)
        return runWith(call, ({ repo }) =>
          andThen(prepareRun(services, repo, workflow, call.body.agents ?? {}), (run) =>
            E.right({ type: 'StartWorkflow', run, prompt, budget, unattended }),
          ),
        )
      return runWith(call, (state, find) =>
        andThen(find(agentName ?? defaultAgentName(state)), (agent) =>
          E.right({ type: 'Start', agent, prompt, budget, unattended }),
        ),
      )
    },
    answer: (call) =>
      run(call, {
        type: 'Answer',
        answers: call.body.answers,
        questionId: call.body.questionId ?? null,
      }),
    sendMessage: (call) =>
      runWith(call, async (state, find) =>
        E.right({
          type: 'SendMessage',
          text: call.body.text,
          recipient: await find(recipientName(state, call.body.agentName)),
        }),
      ),
    resumeTask: (call) => {
      const { agentName, budget = null } = call.body
      return runWith(call, (state, find) =>
        andThen(agentName ? find(agentName) : E.right(null), async (takeover) =>
          E.right({
            type: 'Resume',
            takeover,
            budget,
            recipient: await find(recipientName(state)),
          }),
        ),
      )
    },
    decidePermission: (call) => {
      const { decision, reason = null } = call.body
      return run(call, {
        type: 'DecidePermission',
        permissionId: call.params.permissionId,
        decision,
        reason,
      })
    },
    restartTurn: (call) =>
      run(call, { type: 'RestartTurn', handoffIndex: call.body.handoffIndex ?? null }),
    withdrawMessages: (call) => run(call, { type: 'WithdrawMessages' }),
    cancelTask: (call) => stop(call, { type: 'Cancel' }),
    completeTask: (call) => stop(call, { type: 'Complete' }),
    addAttachment: async (call) => {
      const filename = call.query.filename.normalize('NFC')
      const fault = faultOfFilename(filename)
      const attachment = { filename, size: call.body.length, path: attachmentPath(filename) }
      return fault
        ? refuse('malformed', fault)
        : run(call, { type: 'Attach', attachment }, new Map([[filename, call.body]]))
    },
    deleteAttachment: (call) => run(call, { type: 'Detach', filename: call.params.filename }),
  }
}
