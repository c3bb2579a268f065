import { decode } from '@baton/shared'
import { tagged, toJsonSchema } from '@baton/shared/internal'
import { valuesOf } from '@baton/testkit/arbitrary'
import fc from 'fast-check'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { raceFacts } from '../src/races/facts.js'
import { replayFacts } from '../src/replays/facts.js'
import { scheduleFacts } from '../src/schedules/schedule-stream.js'
import { Fact, factTable, FORMAT } from '../src/task-stream/facts.js'

/** The types of fact that each format added. The list of a released format never changes. */
const formats = {
  1: `TaskCreated Forked Imported TaskDescribed AttachmentAdded AttachmentRemoved WorktreeCreated
    WorktreeFreed SetupNoted SnapshotTaken SideOpened SideMerged BaseBroughtIn MergePrepared MergeEnded
    Pushed BudgetSet UnattendedSet AgentChosen PlanSet MessageSent MessagesWithdrawn Resumed
    HandoffOpened TurnQueued TurnStarted PlacementNoted SessionNoted SilenceNoted IntentRecorded
    PermissionRequested PermissionDecided StopRequested TurnEnded QuestionsAsked AnswersSubmitted
    HandoffPaused HandoffClosed GraphNoted NodeStarted NodeStopped WorkflowStarted WorkflowResumed
    ExecutorStarted ExecutorEnded Journaled PhaseOpened AgentRequested TaskSettled StatusChanged`,
  2: `UsageNoted OperationRequested OperationCancelled OperationEnded PushPrepared PushFailed
    StandingNoted ModelChosen ModelNoted EditedByHand MessageEdited SteerDelivered TurnAsked
    QuestionWithdrawn PermissionWithdrawn Rewound Adopted TerminalAttached TerminalDetached
    SandboxSet HostReached TaskRenamed BasePinned AutoCheckSet CheckRequested CheckStarted CheckEnded
    CheckDropped LandingPlanned LandingQueued QueueMoved LandingPrepared LandingPassed LandingSetBack
    LandingCheckChanged BaseFoundGreen LandingHeld RepairBegun LandingEnded DependenciesSet DependenciesNoted
    DependenciesMet TaskSplit PartsStartAsked PartsSetUp RaceCreated SeatTaken EntrantFinished
    ResultsConfirmed RaceJudged EntrantKept OthersCleared BisectStarted BisectRan BisectEnded ReplayCreated RunBegun
    RunSeated RunGraded BaselineGraded ReplayStopped IssueLinked PullRequestOpened FollowSet ChecksNoted
    PullStateNoted ForgeProblemNoted FollowUpBegun FollowUpSent FollowUpEnded CommentPosted FollowUpHeld
    ScheduleSet ScheduleFired ScheduledTaskMade`,
}

test('every type of fact belongs to a format, and the newest format is the one that is written', () => {
  const listed = Object.values(formats).flatMap((types) => types.split(/\s+/))
  assert.equal(
    Object.keys({ ...factTable, ...raceFacts, ...replayFacts, ...scheduleFacts }).sort(),
    listed.sort(),
  )
  assert.is(FORMAT, Object.keys(formats).length)
})

test('every fact comes back from JSON unchanged, and may have fields from the future', () => {
  for (const [type, { fields }] of Object.entries(factTable)) {
    const codec = tagged(type, fields)
    const roundTrip = (fact) => {
      const stored = { ...JSON.parse(JSON.stringify(fact)), fromTheFuture: 1 }
      assert.equal(decode(Fact, stored), E.right(fact))
    }
    const facts = valuesOf(toJsonSchema(codec)).filter(codec.is)
    fc.assert(fc.property(facts, roundTrip), { seed: 20240607, numRuns: 20 })
  }
})

test.run()
