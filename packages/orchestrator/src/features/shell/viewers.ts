// The WebSockets that show one shell.
import type { FromShell } from '@baton/shared/internal'
import type { WebSocket } from 'ws'
import { pause } from '../../engine/waiting.js'

const UNSENT_BYTES = 256 * 1024
/** A viewer that holds the shell up for this long is dropped. It gets the screen when it reconnects. */
const PATIENCE_MS = 5000
const POLL_MS = 20

const tell = (socket: WebSocket, message: FromShell): void => socket.send(JSON.stringify(message))

export const dismiss = (socket: WebSocket, last: FromShell): void => {
  tell(socket, last)
  socket.close()
}

export interface Viewers {
  /** `screen` draws what the others have seen so far. */
  readonly add: (socket: WebSocket, screen: string) => void
  readonly show: (data: string) => void
  /** Resolves when no viewer is far behind. */
  readonly caughtUp: (signal: AbortSignal) => Promise<void>
  /** Sends each its last message, and also any that is added later. */
  readonly close: (last: FromShell) => void
}

export const createViewers = (): Viewers => {
  const sockets = new Set<WebSocket>()
  let ending: FromShell | null = null
  const behind = (): readonly WebSocket[] =>
    [...sockets].filter(({ bufferedAmount }) => bufferedAmount > UNSENT_BYTES)

  return {
    add: (socket, screen) => {
      tell(socket, { type: 'output', data: screen })
      if (ending) return dismiss(socket, ending)
      sockets.add(socket.on('close', () => sockets.delete(socket)))
    },
    show: (data) => sockets.forEach((socket) => tell(socket, { type: 'output', data })),
    caughtUp: async (signal) => {
      const deadline = performance.now() + PATIENCE_MS
      while (behind().length > 0 && performance.now() < deadline && !signal.aborted)
        await pause(POLL_MS, signal)
      if (signal.aborted) return
      for (const socket of behind()) {
        sockets.delete(socket)
        socket.terminate()
      }
    },
    close: (last) => {
      ending = last
      sockets.forEach((socket) => dismiss(socket, last))
    },
  }
}
