// Markdown for the `tasks` of one block. `all` is every task of the document, which fixes the ids.
import { fenced } from '@baton/shared/internal'
import { oneLine } from '../ir/prose.js'
import { taskId, type TaskNode } from '../ir/types.js'
import { call, optionalString, string } from './javascript.js'
import type { Target } from './targets.js'

type Tasks = readonly TaskNode[]

const CELL_CHARS = 80

const blockersOf = (all: Tasks, node: TaskNode): readonly number[] =>
  node.blockedBy.map((task) => taskId(all, task))

/** A dependency needs both its tasks to exist, so it is set in the block of the later one. */
const dependencies = (all: Tasks, tasks: Tasks): readonly string[] => {
  const ids = tasks.map(({ task }) => taskId(all, task))
  return all.flatMap((node, at) => {
    const blockers = blockersOf(all, node).filter((id) => ids.includes(Math.max(id, at + 1)))
    const addBlockedBy = `[${blockers.map((id) => `"${id}"`).join(', ')}]`
    return blockers.length === 0 ? [] : call('TaskUpdate', { taskId: `"${at + 1}"`, addBlockedBy })
  })
}

const section = (title: string | null, lines: readonly string[]): readonly string[] =>
  lines.length === 0 ? [] : [[...(title === null ? [] : [`// ${title}`]), ...lines].join('\n')]

export const taskCalls = (
  target: Target,
  all: Tasks,
  tasks: Tasks,
  withComments: boolean,
): string => {
  const creates = tasks.map(({ task, prompt, activeForm }) =>
    call('TaskCreate', {
      subject: string(task.subject),
      description: string(prompt),
      activeForm: optionalString(activeForm),
    }),
  )
  const owners = tasks.flatMap(({ task, owner }) =>
    owner
      ? call('TaskUpdate', { taskId: `"${taskId(all, task)}"`, owner: string(owner.name) })
      : [],
  )
  const order = tasks.flatMap(({ task, blockedBy }) =>
    target.explainsOrder && blockedBy.length > 0
      ? `// ${string(task.subject)} begins only after ${blockedBy.map((it) => string(it.subject)).join(' and ')}`
      : [],
  )
  const parts = [
    ...section(withComments ? 'Create all tasks' : null, creates),
    ...section(withComments ? 'Set up dependencies' : null, dependencies(all, tasks)),
    ...section(withComments ? 'Assign owners' : null, owners),
    ...section(null, order),
  ]
  return fenced('javascript', parts.join('\n\n'))
}

const chartLabel = (name: string): string =>
  /^[\w-]+( [\w-]+)*$/.test(name) && name !== 'end'
    ? name
    : `"${oneLine(name).replace(/["#`<>&]/g, (char) => `#${char.charCodeAt(0)};`)}"`

const chart = (all: Tasks, tasks: Tasks): string => {
  const nodes = tasks.map(({ task }) => `  T${taskId(all, task)}[${chartLabel(task.name)}]`)
  const edges = tasks.flatMap((node) =>
    blockersOf(all, node).map((id) => `  T${id} --> T${taskId(all, node.task)}`),
  )
  return fenced('mermaid', ['flowchart LR', ...nodes, ...edges].join('\n'))
}

const tableCell = (text: string): string => {
  const chars = [...oneLine(text)]
  const cut =
    chars.length > CELL_CHARS ? `${chars.slice(0, CELL_CHARS - 3).join('')}...` : chars.join('')
  return cut.replace(/\\(?=\\*\|)|\||`(?=``)|(?<=``|!)`|(?<=`)`(?=`)/g, '\\$&')
}

const table = (all: Tasks, tasks: Tasks): string =>
  [
    '| ID | Task | Description | Depends On |',
    '| :--- | :--- | :--- | :--- |',
    ...tasks.map(
      (node) =>
        `| ${taskId(all, node.task)} | ${tableCell(node.task.name)} | ${tableCell(node.prompt)} | ${blockersOf(all, node).join(', ') || '-'} |`,
    ),
  ].join('\n')

export const pipelineMarkdown = (target: Target, all: Tasks, tasks: Tasks): string =>
  [chart(all, tasks), taskCalls(target, all, tasks, true), table(all, tasks)].join('\n\n')
