// What the runtime must keep true of the world for a model.
import { clip, firstLine } from '@baton/shared/internal'
import type { LiveTask } from './live-task.js'
import type { Model, Page } from './model.js'
import { loading, valueOf } from './remote.js'

export interface Stream {
  readonly token: string
  /** The task whose details are wanted, or empty for none. */
  readonly focus: string
  /** Each page opens the stream anew, and loads its data once it is open. */
  readonly path: string
}

const taskOf = (page: Page): LiveTask | null =>
  'model' in page && 'early' in page.model ? page.model : null

/** Of the hidden tabs only the lookout holds a stream: browsers allow six connections to a host. */
export const streamOf = ({
  token,
  page,
  path,
  visible,
  connection,
  isLookout,
}: Model): Stream | null =>
  token !== null && connection !== 'refused' && (visible || isLookout)
    ? { token, path, focus: taskOf(page)?.id ?? '' }
    : null

const TITLE_CHARS = 60

export const titleOf = ({ page, needsUser, endedUnseen }: Model): string => {
  const task = valueOf(taskOf(page)?.task ?? loading)
  const total = needsUser.size + endedUnseen.size
  const count = total > 0 ? `(${total}) ` : ''
  return `${count}${task ? `${clip(firstLine(task.description), TITLE_CHARS)} · ` : ''}Baton`
}
