// Which parts of a task's workspace show. The address says that, and the browser remembers the rest.
import { jsonOrNull, match, oneOf, optionals } from '@baton/shared/internal'
import * as t from 'io-ts'
import {
  call,
  panels,
  placeAt,
  type Place,
  startAction,
  type Handlers,
  type Receiver,
  type Update,
} from '../../core/index.js'
import type { TaskModel } from './live-task.js'

const LAYOUT_KEY = 'baton.layout'

/** The panel's width, in percent of the workspace. */
export const PANEL_WIDTH = { least: 25, usual: 44, most: 70 }

export const editors = ['vscode', 'cursor', 'zed', 'idea'] as const
export type Editor = (typeof editors)[number]

const Preferences = optionals({
  lastPanel: oneOf(...panels),
  panelWidth: t.number,
  editor: oneOf(...editors),
})
type Preferences = t.TypeOf<typeof Preferences>

export interface Model extends TaskModel, Readonly<Required<Preferences>> {
  readonly path: string
  /** Null while the user is on another page. */
  readonly place: Place | null
}

export const init = {
  path: '',
  place: null,
  lastPanel: 'timeline',
  panelWidth: PANEL_WIDTH.usual,
  editor: 'vscode',
} as const

export const shows = ({ place, lastPanel }: Model, tab: Place['tab']): boolean =>
  place !== null && (place.tab ?? lastPanel) === tab

const remember = (model: Model, change: Preferences): Update<Partial<Model>> => {
  const text = JSON.stringify(Preferences.encode({ ...model, ...change }))
  return [change, [{ type: 'WriteStorage', key: LAYOUT_KEY, text }]]
}

export const handlers = {
  ResizedPanel: (model, { width }: { width: number }) =>
    remember(model, { panelWidth: Math.min(PANEL_WIDTH.most, Math.max(PANEL_WIDTH.least, width)) }),
  // After a merge or a rewind, the folder is brought up to date only when it is next used.
  ClickedEditor: (model) => startAction(model, call('openWorktree', { params: { id: model.id } })),
  ChoseEditor: (model, { editor }: { editor: Editor }) => remember(model, { editor }),
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Left') return [{ place: null }, []]
  if (msg.type === 'Arrived')
    return [
      { path: msg.path, place: placeAt(msg.path) },
      [{ type: 'ReadStorage', key: LAYOUT_KEY }],
    ]
  if (msg.type !== 'StorageRead' || msg.key !== LAYOUT_KEY || !model.place) return [{}, []]
  const stored = match(Preferences, jsonOrNull(msg.text)) ?? {}
  const { tab } = model.place
  // A terminal is not remembered, or it would start a shell in each task that the user looks at.
  const isRemembered = tab !== null && tab !== 'chat' && tab !== 'terminal' && tab !== 'bisect'
  if (!isRemembered || tab === stored.lastPanel) return [stored, []]
  return remember(model, { ...stored, lastPanel: tab })
}
