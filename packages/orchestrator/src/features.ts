// The one list of the server's features.
import {
  raceStream,
  replayStream,
  scheduleStream,
  taskStream,
  toRace,
  toReplay,
  toTask,
} from '@baton/domain'
import type { Command, TaskEffect, TaskState } from '@baton/domain'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from './engine/failure.js'
import {
  startScheduler,
  type Ownership,
  type Performers,
  type Scheduler,
} from './engine/scheduler.js'
import { agentRoutes } from './features/agents/routes.js'
import { attachmentRoutes } from './features/attachments/routes.js'
import { chatRoutes } from './features/chat/routes.js'
import { suggestionRoutes } from './features/chat/suggestions.js'
import { eventStream } from './features/events/event-stream.js'
import { forkRoutes } from './features/forks/routes.js'
import { mcpEndpoint } from './features/handoffs/mcp-endpoint.js'
import { turnPerformer } from './features/handoffs/run-turn.js'
import { wake } from './features/handoffs/wake.js'
import { modelRoutes } from './features/models/routes.js'
import { permissionRoutes } from './features/permissions/routes.js'
import { planningRoutes } from './features/planning/routes.js'
import { previewRoutes } from './features/preview/routes.js'
import { repositoryRoutes } from './features/repositories/routes.js'
import { keptRoutes } from './features/review/kept.js'
import { operationPerformer } from './features/review/perform.js'
import { reviewRoutes } from './features/review/routes.js'
import { rewind, rewindRoutes } from './features/rewind/rewind.js'
import { runRoutes } from './features/runs/routes.js'
import { serverRoutes } from './features/server/routes.js'
import { shellEndpoint } from './features/shell/endpoint.js'
import { taskRoutes } from './features/tasks/routes.js'
import { adoptRoutes } from './features/terminal/adopt.js'
import { attachRoutes } from './features/terminal/attach.js'
import { exportRoutes } from './features/transfer/export.js'
import { importRoutes } from './features/transfer/import.js'
import { noWorkers } from './features/workers/registry.js'
import { workflowRoutes } from './features/workflows/routes.js'
import { workflowPerformer } from './features/workflows/run-workflow.js'
import type { Runner } from './features/workflows/runner.js'
import { worktreeRoutes } from './features/worktrees/visit.js'
import type { Endpoints } from './http/app.js'
import type { Handlers } from './http/handler.js'
import type { SocketEndpoint } from './http/upgrades.js'
import type { AllPorts } from './ports/ports.js'
import { checkPerformer, checkRoutes } from './features/checks/check.js'
import { partsPerformer } from './features/dependencies/parts.js'
import { dependencyRoutes } from './features/dependencies/routes.js'
import { startParts } from './features/dependencies/split.js'
import { dependencyWatcher } from './features/dependencies/watch.js'
import {
  baseCheckPerformer,
  checkoutWaiter,
  landingCheckPerformer,
  preparePerformer,
} from './features/landing/attempt.js'
import { joinQueue, update } from './features/landing/operations.js'
import { landingRoutes } from './features/landing/routes.js'
import { queueWatcher } from './features/landing/watch.js'
import { racePerformers } from './features/races/perform.js'
import { raceRoutes } from './features/races/routes.js'
import { kindOf, type StreamKindName } from './ports/stream-kinds.js'
import { bisectPerformer, bisectRoutes } from './features/bisect/bisect.js'
import { replayPerformers } from './features/replays/perform.js'
import { replayRoutes } from './features/replays/routes.js'
import { searchRoutes } from './features/search/search.js'
import { spendingRoutes } from './features/spending/routes.js'
import { recordTools } from './features/why/agent-tools.js'
import { whyRoutes } from './features/why/routes.js'
import { fetchForFollowUp } from './features/forge/fetch.js'
import { pollForges } from './features/forge/poll.js'
import { push } from './features/forge/push.js'
import { forgeRoutes } from './features/forge/routes.js'
import { startNotifying } from './features/notify/notify.js'
import { schedulePerformers } from './features/schedules/perform.js'
import { describeSchedule, scheduleRoutes } from './features/schedules/routes.js'
import { createStartedTask } from './features/tasks/started-task.js'

export const handlersOf = (ports: AllPorts): Handlers => ({
  ...serverRoutes(ports),
  ...agentRoutes(ports),
  ...repositoryRoutes(ports),
  ...taskRoutes(ports),
  ...attachmentRoutes(ports),
  ...planningRoutes(ports),
  ...runRoutes({ ...ports, startParts: (call) => startParts(ports, call) }),
  ...chatRoutes(ports),
  ...suggestionRoutes(ports),
  ...modelRoutes(ports),
  ...permissionRoutes(ports),
  ...workflowRoutes(ports),
  ...reviewRoutes(ports),
  ...keptRoutes(ports),
  ...forgeRoutes(ports),
  ...scheduleRoutes(ports),
  ...checkRoutes(ports),
  ...landingRoutes(ports),
  ...dependencyRoutes(ports),
  ...raceRoutes(ports),
  ...whyRoutes(ports),
  ...bisectRoutes(ports),
  ...searchRoutes(ports),
  ...spendingRoutes(ports),
  ...replayRoutes(ports),
  ...rewindRoutes(ports),
  ...adoptRoutes(ports),
  ...attachRoutes(ports),
  ...worktreeRoutes(ports),
  ...previewRoutes(ports),
  ...forkRoutes(ports),
  ...exportRoutes(ports),
  ...importRoutes(ports),
})

const taskPerformers = (
  ports: AllPorts,
  runner: Runner,
): Performers<TaskState, Command, TaskEffect> => ({
  RunTurn: turnPerformer(ports),
  RunWorkflow: workflowPerformer(ports, runner),
  RunOperation: operationPerformer(ports, {
    rewind,
    update,
    queue: joinQueue,
    push,
    fetch: fetchForFollowUp,
  }),
  Wake: wake,
  RunCheck: checkPerformer(ports),
  WatchQueue: queueWatcher(ports),
  PrepareLanding: preparePerformer(ports),
  CheckLanding: landingCheckPerformer(ports),
  CheckBase: baseCheckPerformer(ports),
  AwaitCheckout: checkoutWaiter(ports),
  WatchDependencies: dependencyWatcher(ports),
  SetUpParts: partsPerformer(ports),
  BisectStep: bisectPerformer(ports),
})

export const startSchedulers = (
  ports: AllPorts,
  runner: Runner,
  ownership?: Ownership,
): Readonly<Record<StreamKindName, Scheduler>> => {
  const { tasks, races, replays, schedules, report } = ports
  const common = { report, startOwnership: ownership && (() => ownership) }
  return {
    task: startScheduler({
      ...common,
      streams: tasks,
      rules: taskStream,
      performers: taskPerformers(ports, runner),
    }),
    race: startScheduler({
      ...common,
      streams: races,
      rules: raceStream,
      performers: racePerformers(ports),
    }),
    replay: startScheduler({
      ...common,
      streams: replays,
      rules: replayStream,
      performers: replayPerformers(ports),
    }),
    schedule: startScheduler({
      ...common,
      streams: schedules,
      rules: scheduleStream,
      performers: schedulePerformers(ports),
    }),
  }
}

/** What watches the world outside the log. Gives the function that waits for it once the server is stopping. */
export const startWatchers = (ports: AllPorts, pollsForges: boolean): (() => Promise<unknown>) => {
  const stopNotifying = startNotifying(ports)
  const polling =
    pollsForges &&
    pollForges(ports, ({ taskId: id, start, ...task }, signal) =>
      createStartedTask(ports, { id, partOf: null, task, start }, signal),
    )
  return () => Promise.all([polling, stopNotifying()])
}

export const describeStream = (ports: AllPorts, id: string): Fallible<unknown> =>
  ({
    task: () => TE.map(toTask)(ports.tasks.read(id)),
    race: () => TE.map(toRace)(ports.races.read(id)),
    replay: () => TE.map(toReplay)(ports.replays.read(id)),
    schedule: () => TE.flatMap(ports.schedules.read(id), (it) => describeSchedule(ports, it)),
  })[kindOf(id)]()

export const socketsOf = (ports: AllPorts): readonly SocketEndpoint[] => [shellEndpoint(ports)]

export const endpointsOf = (ports: AllPorts): Endpoints => ({
  events: eventStream(ports),
  mcp: mcpEndpoint(ports, (turn, signal) => recordTools(ports, turn, signal)),
  worker: ports.workers?.router(ports) ?? noWorkers,
})
