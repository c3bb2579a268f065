// What the user can do from anywhere, by a key or from the palette.
import type { TaskSummary } from '@baton/shared'
import { allows, laneOf } from '@baton/shared/internal'
import { chatPath, mainPathOf, panelPath, panels, valueOf } from '../core/index.js'
import type * as Workspace from '../pages/task/update.js'
import { taskOf, type Model } from './model.js'
import { listedTasks, nextTask } from './task-list.js'
import type { Msg } from './update.js'

export interface Action {
  readonly label: string
  /** A key with no modifier does nothing while the user types. `Mod` is Ctrl or Cmd. */
  readonly keys: readonly string[]
  /** Null where it does not apply. */
  readonly msg: Msg | null
}

export const visit = (path: string): Msg => ({ type: 'ChoseAddress', path })

const action = (label: string, msg: Msg | null | false | undefined, ...keys: string[]): Action => ({
  label,
  keys,
  msg: msg || null,
})

const open = (task?: TaskSummary): Msg | undefined => task && visit(mainPathOf(task))

const taskActions = ({ page }: Model): readonly Action[] => {
  const task = page.name === 'task' ? valueOf(page.model.task) : null
  const send = (msg: Workspace.Msg): Msg | null => task && { type: 'Page', to: 'task', msg }
  return [
    action('Write a message', send({ type: 'ChoseMessageBox' }), 'm'),
    ...panels.map((panel, at) =>
      action(`Show the ${panel}`, task && visit(panelPath(task.id, panel)), `${at + 1}`),
    ),
    action('Show the chat', task && visit(chatPath(task.id))),
    action('Check the task', task?.base && allows(task, 'land') && send({ type: 'ClickedCheck' })),
    action(
      'Update from the base branch',
      task?.base && allows(task, 'update') && send({ type: 'ClickedUpdate' }),
    ),
    action('Rename the task', send({ type: 'ClickedRename' })),
    action('Start afresh…', task && allows(task, 'start') && send({ type: 'ClickedStartAfresh' })),
    action('Export the task', send({ type: 'ClickedExport' })),
    action('Delete the task…', task && allows(task, 'delete') && send({ type: 'ToggledDelete' })),
  ]
}

export const actionsOf = (model: Model): readonly Action[] => {
  const [rows, openId] = [listedTasks(model), taskOf(model.page)?.id]
  const waiting = nextTask(rows, openId, ({ status }) => laneOf(status) === 'attention')
  const palette = model.dialog === 'palette' ? null : 'palette'
  return [
    action('New task', visit('/new'), 'c'),
    action('Next task that needs you', open(waiting), 'n', 'Alt+Shift+ArrowDown'),
    action('Next task', open(nextTask(rows, openId)), 'j', 'Alt+ArrowDown'),
    action('Previous task', open(nextTask(rows.toReversed(), openId)), 'k', 'Alt+ArrowUp'),
    ...taskActions(model),
    action('Go to the board', visit('/'), 'b'),
    action('Go to the merge queue', visit('/queue')),
    action('Go to the races', visit('/races')),
    action('Go to the replays', visit('/replays')),
    action('Go to the schedules', visit('/schedules')),
    action('Go to the spending', visit('/spending')),
    action('Search all tasks', visit('/search')),
    action("Why is a file's line there?", visit('/files')),
    action('Go to the agents and defaults', visit('/agents')),
    action('Go to the workflows', visit('/workflows')),
    action('Go to the rules', visit('/rules')),
    action('Go to the terminal conversations', visit('/sessions')),
    action('Go to the deleted tasks', visit('/deleted')),
    action('Open or close the palette', { type: 'ChoseDialog', dialog: palette }, 'Mod+k'),
    action('List the keys', { type: 'ChoseDialog', dialog: 'keys' }, '?'),
  ]
}

/** The message that a key stands for, or null. */
export const shortcutOf = (model: Model, key: string, isTyping: boolean): Msg | null =>
  (isTyping || model.dialog) && !key.includes('+')
    ? null
    : (actionsOf(model).find(({ keys }) => keys.includes(key))?.msg ?? null)
