// The line by which a commit names the task that it is from.

const KEY = 'Baton-Task'

export const trailerOf = (taskId: string): string => `${KEY}: ${taskId}`

/** A forge's squash quotes the messages of its commits, so a trailer counts anywhere in a message. */
export const tasksNamedIn = (message: string): readonly string[] => [
  ...new Set(
    [...message.matchAll(/^[\s*>-]*Baton-Task: *([\w-]+)\s*$/gim)].flatMap(([, id]) => id ?? []),
  ),
]

/** It joins any trailers that the message ends with. */
export const withTrailer = (message: string, taskId?: string): string => {
  if (!taskId || tasksNamedIn(message).includes(taskId)) return message
  const text = message.replaceAll('\r\n', '\n').trim()
  const endsInTrailers = /\n\n([\w-]+: .*\n?)+$/.test(text)
  return `${text}\n${endsInTrailers ? '' : '\n'}${trailerOf(taskId)}`
}
