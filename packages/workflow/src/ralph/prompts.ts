import type { Item, State } from './state.js'

export const decomposition = (
  task: string,
): string => `Break this task into small tasks for a developer.

${task}

Read the code first, and change nothing. Each task is done by a fresh agent that sees the whole task, its own task and the files, so say in "description" what to change and how to check it. Use as few tasks as the work allows: one is fine. In "blockedBy", list the ids of the tasks that must come first.`

export const implementation = (
  task: string,
  item: Item,
  { done }: State,
): string => `Your task: ${item.title}

${item.description ?? ''}

It is one part of this whole, whose other parts are done by other agents:

${task}
${done.length > 0 ? `\nDone in earlier rounds:\n${done.map((title) => `- ${title}`).join('\n')}\n` : ''}
Do your part only, and test it. Hand nothing off: the work is checked and reviewed afterwards.`

export const review = (
  task: string,
): string => `Review the changes in this worktree against this task.

${task}

Change nothing. List each finding, or none if you approve. A finding is "serious" if the work is wrong, unsafe or incomplete without a fix, and otherwise "minor". Only serious findings go back to the developer, so give each the detail that it takes to fix it.`
