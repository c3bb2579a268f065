import {
  AgentType,
  Command,
  defineTask,
  defineTeam,
  defineWorker,
  ShutdownSequence,
  TaskDef,
  TaskPipeline,
  Team,
  Teammate,
  Workflow,
} from 'baton-orchestrator/tsx'

const surveyor = defineWorker('surveyor', AgentType.Explore)
const migrator = defineWorker('migrator', AgentType.GeneralPurpose)
const team = defineTeam('migration', [surveyor, migrator])

export default () => (
  <Command
    name="migrate"
    description="Move the code from one library or API to another"
    argumentHint="[from X to Y]"
  >
    <Workflow name="Migration" team={team}>
      <Team team={team}>
        <Teammate
          worker={surveyor}
          description="Finds what must change"
          prompt="You survey code for this migration, and change nothing: $ARGUMENTS"
        />
        <Teammate
          worker={migrator}
          description="Makes the changes"
          mode="acceptEdits"
          prompt="You carry out this migration, and keep behaviour as it is: $ARGUMENTS"
        />
      </Team>
      <TaskPipeline title="Steps" autoChain>
        <TaskDef
          task={defineTask('List every use', 'survey')}
          owner={surveyor}
          prompt="List each use of the old API by file, and mark those with no test or no direct replacement."
        />
        <TaskDef
          task={defineTask('Pin the behaviour', 'pin')}
          owner={migrator}
          prompt="Add tests for the untested uses, and see them pass. End by repeating the list of uses."
        />
        <TaskDef
          task={defineTask('Migrate the code', 'migrate')}
          owner={migrator}
          activeForm="Migrating"
          prompt="Migrate each use, run the tests, then remove the old dependency."
        />
        <TaskDef
          task={defineTask('Look for leftovers', 'verify')}
          owner={surveyor}
          prompt="Search the code, configuration and docs for anything left of the old API, and list it."
        />
      </TaskPipeline>
      <ShutdownSequence workers={[surveyor, migrator]} reason="The migration is over." />
    </Workflow>
  </Command>
)
