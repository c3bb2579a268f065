import {
  AgentType,
  Command,
  defineTask,
  defineTeam,
  defineWorker,
  Model,
  ShutdownSequence,
  TaskDef,
  TaskPipeline,
  Team,
  Teammate,
  Workflow,
} from 'baton-orchestrator/tsx'

const reader = defineWorker('reader', AgentType.Explore, Model.Haiku)
const historian = defineWorker('historian', AgentType.Explore, Model.Haiku)
const adviser = defineWorker('adviser', AgentType.Plan, Model.Opus)
const team = defineTeam('research', [reader, historian, adviser])

const present = defineTask('How it works today', 'present')
const past = defineTask('How it came to be', 'past')

export default () => (
  <Command
    name="research"
    description="Answer a design question from the code and its history"
    argumentHint="[question]"
  >
    <Workflow name="Research" team={team}>
      <Team team={team}>
        <Teammate
          worker={reader}
          description="Reads the code"
          prompt="You read code and tests, and cite a file and line for each claim."
        />
        <Teammate
          worker={historian}
          description="Reads the history"
          prompt="You read git history and design notes, and cite a commit for each claim."
        />
        <Teammate
          worker={adviser}
          description="Weighs the options"
          prompt="You weigh evidence, and say what is still unknown."
        />
      </Team>
      <TaskPipeline title="Questions">
        <TaskDef
          task={present}
          owner={reader}
          prompt="Describe the code that bears on this: $ARGUMENTS"
        />
        <TaskDef
          task={past}
          owner={historian}
          prompt="Find what was tried before, and why it was kept or dropped: $ARGUMENTS"
        />
        <TaskDef
          task={defineTask('Recommend')}
          owner={adviser}
          blockedBy={[present, past]}
          prompt="Give two or three options with their costs, and recommend one: $ARGUMENTS"
        />
      </TaskPipeline>
      <ShutdownSequence workers={[reader, historian, adviser]} />
    </Workflow>
  </Command>
)
