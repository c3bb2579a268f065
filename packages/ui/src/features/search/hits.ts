import type { SearchHit } from '@baton/shared'
import { html } from 'lit'
import { changesPath, handoffPath, taskPath, type View } from '../../core/index.js'

export const hitPath = ({ taskId, handoffIndex, kind, eventId }: SearchHit): string => {
  if (eventId !== null) return `${taskPath(taskId)}/activity/${eventId}`
  return kind === 'path' || kind === 'commit'
    ? changesPath(taskId, handoffIndex)
    : handoffPath(taskId, handoffIndex)
}

export const snippetView = ({ snippet, start, end }: SearchHit): View =>
  html`${snippet.slice(0, start)}<mark>${snippet.slice(start, end)}</mark>${snippet.slice(end)}`
