import { fenced } from '@baton/shared/internal'
import { oneLine } from '../ir/prose.js'
import type { TaskNode } from '../ir/types.js'
import { call, maybe, string } from './javascript.js'
import type { Target } from './targets.js'

const CELL_CHARS = 80

/** `all` is every task of the document. */
const idOf = (all: readonly TaskNode[], task: TaskNode['task']): number =>
  all.findIndex((it) => it.task === task) + 1

const blockersOf = (all: readonly TaskNode[], node: TaskNode): readonly number[] =>
  node.blockedBy.map((task) => idOf(all, task))

/** A dependency is set once both its tasks exist, so one on a later block is set there. */
const dependencies = (all: readonly TaskNode[], here: readonly TaskNode[]): readonly string[] => {
  const ids = here.map(({ task }) => idOf(all, task))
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
  all: readonly TaskNode[],
  here: readonly TaskNode[],
  titled: boolean,
): string => {
  const creates = here.map(({ task, prompt, activeForm }) =>
    call('TaskCreate', {
      subject: string(task.subject),
      description: string(prompt),
      activeForm: maybe(activeForm),
    }),
  )
  const owners = here.flatMap(({ task, owner }) =>
    owner ? call('TaskUpdate', { taskId: `"${idOf(all, task)}"`, owner: string(owner.name) }) : [],
  )
  const order = here.flatMap(({ task, blockedBy }) =>
    target.spellsOrder && blockedBy.length > 0
      ? `// ${string(task.subject)} begins only after ${blockedBy.map((it) => string(it.subject)).join(' and ')}`
      : [],
  )
  const parts = [
    ...section(titled ? 'Create all tasks' : null, creates),
    ...section(titled ? 'Set up dependencies' : null, dependencies(all, here)),
    ...section(titled ? 'Assign owners' : null, owners),
    ...section(null, order),
  ]
  return fenced('javascript', parts.join('\n\n'))
}

const label = (name: string): string =>
  /^[\w-]+( [\w-]+)*$/.test(name) && name !== 'end'
    ? name
    : `"${oneLine(name).replace(/["#`<>&]/g, (char) => `#${char.charCodeAt(0)};`)}"`

export const chart = (all: readonly TaskNode[], here: readonly TaskNode[]): string => {
  const nodes = here.map(({ task }) => `  T${idOf(all, task)}[${label(task.name)}]`)
  const edges = here.flatMap((node) =>
    blockersOf(all, node).map((id) => `  T${id} --> T${idOf(all, node.task)}`),
  )
  return fenced('mermaid', ['flowchart LR', ...nodes, ...edges].join('\n'))
}

const cell = (text: string): string => {
  const chars = [...oneLine(text)]
  const cut =
    chars.length > CELL_CHARS ? `${chars.slice(0, CELL_CHARS - 3).join('')}...` : chars.join('')
  return cut.replace(/\\(?=\\*\|)|\||`(?=``)|(?<=``|!)`|(?<=`)`(?=`)/g, '\\$&')
}

export const table = (all: readonly TaskNode[], here: readonly TaskNode[]): string =>
  [
    '| ID | Task | Description | Depends On |',
    '| :--- | :--- | :--- | :--- |',
    ...here.map(
      (node) =>
        `| ${idOf(all, node.task)} | ${cell(node.task.name)} | ${cell(node.prompt)} | ${blockersOf(all, node).join(', ') || '-'} |`,
    ),
  ].join('\n')
