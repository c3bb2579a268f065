// The server of a task's own files. It is polled only while its panel shows.
import type { Preview } from '@baton/shared/internal'
import {
  call,
  fromResult,
  isReply,
  loaded,
  loading,
  startAction,
  successOf,
} from '../../core/index.js'
import type { Handlers, Receiver, Remote } from '../../core/index.js'
import { shows, type Model as Layout } from '../tasks/layout.js'

export interface Model extends Layout {
  readonly preview: Remote<Preview>
  readonly isAskingPreview: boolean
  /** Counts the user's clicks on Reload. */
  readonly previewLoads: number
}

export const init = { preview: loading, isAskingPreview: false, previewLoads: 0 }

export const handlers = {
  ClickedStartPreview: (model) =>
    startAction(model, call('startPreview', { params: { id: model.id } })),
  ClickedStopPreview: (model) =>
    startAction(model, call('stopPreview', { params: { id: model.id } })),
  ClickedReloadPreview: ({ previewLoads }) => [{ previewLoads: previewLoads + 1 }, []],
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (model, msg) => {
  const changed = successOf(msg, 'startPreview') ?? successOf(msg, 'stopPreview')
  if (changed) return [{ preview: loaded(changed) }, []]
  if (isReply(msg, 'getPreview'))
    return [{ preview: fromResult(msg.result), isAskingPreview: false }, []]
  const isDue = ['Arrived', 'Connected', 'Ticked'].includes(msg.type) && shows(model, 'preview')
  return isDue && !model.isAskingPreview
    ? [{ isAskingPreview: true }, [call('getPreview', { params: { id: model.id } })]]
    : [{}, []]
}
