import {
  AgentType,
  Command,
  defineTask,
  defineTeam,
  defineWorker,
  Model,
  Prompt,
  ShutdownSequence,
  TaskDef,
  TaskPipeline,
  Team,
  Teammate,
  Workflow,
} from 'baton-orchestrator/tsx'

const angles = Object.entries({
  correctness: 'wrong results, unhandled errors, races and missed edge cases',
  security: 'unchecked input, injection, leaked secrets and missing access checks',
  tests: 'behaviour with no test, and tests that could not fail',
}).map(([name, focus]) => ({
  focus,
  worker: defineWorker(name, AgentType.Explore, Model.Sonnet),
  task: defineTask(`Review ${name}`, name),
}))

const editor = defineWorker('editor', AgentType.Explore)
const verdict = defineTask('Write the verdict', 'verdict')
const workers = [...angles.map(({ worker }) => worker), editor]
const team = defineTeam('reviewers', workers)

export default () => (
  <Command name="review-pr" description="Review a change from three angles" argumentHint="[branch]">
    <Workflow name="Pull-request review" team={team}>
      <Team team={team} description="Three specialists and an editor">
        {angles.map(({ worker, focus }) => (
          <Teammate
            worker={worker}
            description={`Reviews ${worker.name}`}
            prompt={`You review changes for ${focus}. Change no file.`}
          />
        ))}
        <Teammate
          worker={editor}
          description="Merges the findings"
          prompt="You edit reviews. Check each finding against the code, and drop what does not hold."
        />
      </Team>
      <TaskPipeline title="Reviews">
        {angles.map(({ worker, task }) => (
          <TaskDef task={task} owner={worker}>
            <Prompt>
              <p>Review this change: $ARGUMENTS</p>
              <ul>
                <li>
                  Read it with <code>git diff</code>, and read the code around it.
                </li>
                <li>For each finding, give the file and line, how it goes wrong, and the fix.</li>
              </ul>
            </Prompt>
          </TaskDef>
        ))}
        <TaskDef
          task={verdict}
          owner={editor}
          blockedBy={angles.map(({ task }) => task)}
          prompt="Merge the reviews into one list, worst first. End with: approve, or changes needed."
        />
      </TaskPipeline>
      <ShutdownSequence workers={workers} reason="The review is written." />
    </Workflow>
  </Command>
)
