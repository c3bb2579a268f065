// Turns each component into its node of the IR.
import { match } from '@baton/shared/internal'
import type { TeamRef } from '../elements/references.js'
import { propCodecs } from './props.js'
import { groupParagraphs, markdownOf, proseOf } from './prose.js'
import { childrenWithTag, decodeProps, errorAt, type Tag, type Tree } from './tree.js'
import type { Block, TaskNode, TeammateNode } from './types.js'

const promptOf = (element: Tag, prop: string | null): string => {
  const [child, second] = childrenWithTag(element, 'Prompt')
  if (second) throw errorAt(second, `${element.tag} can only contain one Prompt child`)
  if (child && prop !== null)
    throw errorAt(element, `${element.tag} takes a prompt prop or a Prompt child, not both`)
  if (child) return markdownOf(child.children)
  if (prop !== null) return prop
  throw errorAt(element, `${element.tag} requires a prompt prop or a Prompt child`)
}

const teammateOf = (element: Tag, team: TeamRef | null): TeammateNode => {
  const props = decodeProps(element, propCodecs.Teammate)
  const model = props.model ?? props.worker.model ?? null
  const prompt = promptOf(element, props.prompt)
  return { type: 'teammate', ...props, model, prompt, team, source: element.source }
}

/** `previous` is the task before this one in an `autoChain` pipeline. */
const taskOf = (element: Tag, previous?: TaskNode): TaskNode => {
  const props = decodeProps(element, propCodecs.TaskDef)
  const blockedBy = [...new Set(props.blockedBy.concat(previous?.task ?? []))]
  const prompt = promptOf(element, props.prompt)
  return { type: 'task', ...props, blockedBy, prompt, source: element.source }
}

const teamOf = (element: Tag): Block => {
  const props = decodeProps(element, propCodecs.Team)
  const members = childrenWithTag(element, 'Teammate').map((it) => teammateOf(it, props.team))
  if (members.length === 0) throw errorAt(element, 'Team requires at least one Teammate child')
  return { type: 'team', ...props, members, source: element.source }
}

const pipelineOf = (element: Tag): Block => {
  const props = decodeProps(element, propCodecs.TaskPipeline)
  const tasks: TaskNode[] = []
  for (const child of childrenWithTag(element, 'TaskDef'))
    tasks.push(taskOf(child, props.autoChain ? tasks.at(-1) : undefined))
  return { type: 'pipeline', ...props, tasks }
}

const workflowOf = (element: Tag): Block => {
  const codecs = propCodecs.Workflow
  if (match(codecs.name, element.props.name) === null)
    throw errorAt(element, 'Workflow requires a name prop')
  if (!codecs.team.is(element.props.team))
    throw errorAt(element, 'Workflow requires a team prop with a defineTeam() reference')
  const props = decodeProps(element, codecs)
  const children = blocksOf(element.children, props.team)
  const [first, second] = children.filter((block) => block.type === 'team')
  const advice = 'Use separate Workflows for multiple teams.'
  if (second) throw errorAt(second, `Workflow can only contain one Team child. ${advice}`)
  if (first && first.team !== props.team) {
    const names = `Workflow team: "${props.team.name}", Team child: "${first.team.name}"`
    throw errorAt(first, `Workflow team prop must match Team child. ${names}`)
  }
  return { type: 'workflow', ...props, children, source: element.source }
}

/** `team` is the team of the enclosing Workflow, if there is one. */
export const blocksOf = (trees: readonly Tree[], team: TeamRef | null): readonly Block[] =>
  groupParagraphs(trees).map((element): Block => {
    switch (element.tag) {
      case 'Workflow':
        if (team) throw errorAt(element, 'A Workflow cannot stand inside another')
        return workflowOf(element)
      case 'Team':
        return teamOf(element)
      case 'Teammate':
        return teammateOf(element, team)
      case 'TaskPipeline':
        return pipelineOf(element)
      case 'TaskDef':
        return taskOf(element)
      case 'ShutdownSequence': {
        const props = decodeProps(element, propCodecs.ShutdownSequence)
        return { type: 'shutdown', ...props, team: props.team ?? team, source: element.source }
      }
      default:
        return proseOf(element)
    }
  })
