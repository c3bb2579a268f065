// Markdown for the `tasks` of one block. `all` is every task of the document, which fixes the ids.
import { fenced } from '@baton/shared/internal'
import { oneLine } from '../ir/prose.js'
import { taskId, type TaskNode } from '../ir/types.js'
import { call, optionalString, string } from './javascript.js'
import type { Target } from './targets.js'

type Tasks = readonly TaskNode[]

export type Output = { readonly target: Target; readonly all: Tasks }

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

export const taskCalls = ({ target, all }: Output, tasks: Tasks, withComments: boolean): string => {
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
  const titled = (title: string, lines: readonly string[]): readonly string[] =>
    withComments && lines.length > 0 ? [`// ${title}`, ...lines] : lines
  const sections = [
    titled('Create all tasks', creates),
    titled('Set up dependencies', dependencies(all, tasks)),
    titled('Assign owners', owners),
    order,
  ]
  const texts = sections.map((lines) => lines.join('\n'))
  return fenced('javascript', texts.filter(Boolean).join('\n\n'))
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

const table = (all: Tasks, tasks: Tasks): string => {
  const rows = tasks.map((node) => {
    const blockers = blockersOf(all, node).join(', ') || '-'
    return `| ${taskId(all, node.task)} | ${tableCell(node.task.name)} | ${tableCell(node.prompt)} | ${blockers} |`
  })
  const head = ['| ID | Task | Description | Depends On |', '| :--- | :--- | :--- | :--- |']
  return [...head, ...rows].join('\n')
}

export const pipelineMarkdown = (output: Output, tasks: Tasks): string =>
  [chart(output.all, tasks), taskCalls(output, tasks, true), table(output.all, tasks)].join('\n\n')
