// Joins each WebSocket to its task's shell, which is started if the task has none.
import { keyedQueue } from '@baton/process'
import { decodeJson, limits, SHELL_PROTOCOL, ToShell } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { WebSocketServer, type WebSocket } from 'ws'
import { fail, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import type { SocketEndpoint } from '../../http/upgrades.js'
import type { WorktreePorts } from '../worktrees/prepare.js'
import { whyNotLocal } from '../worktrees/visit.js'
import { startShell, type Shell } from './shell.js'
import { dismiss } from './viewers.js'

const join = (socket: WebSocket, shell: Shell): void => {
  shell.show(socket)
  socket.on('message', (data) =>
    pipe(
      decodeJson(ToShell, String(data), 'the message'),
      E.match((cause) => dismiss(socket, { type: 'refused', detail: `${cause}.` }), shell.send),
    ),
  )
}

export const shellSockets = (ports: WorktreePorts): SocketEndpoint['accept'] => {
  const shells = new Map<string, Shell>()
  const starts = keyedQueue()
  const problem = whyNotLocal(ports, 'A shell')
  const server = new WebSocketServer({
    noServer: true,
    maxPayload: limits.requestBytes,
    handleProtocols: (offered) => offered.has(SHELL_PROTOCOL) && SHELL_PROTOCOL,
  })

  const remember = (taskId: string, shell: Shell): Shell => {
    shells.set(taskId, shell)
    void shell.over.then(() => shells.delete(taskId))
    return shell
  }

  const shellOf = (taskId: string): Fallible<Shell> =>
    TE.flatMap(ports.tasks.read(taskId), () => {
      const running = shells.get(taskId)
      return running
        ? TE.right(running)
        : TE.map((shell: Shell) => remember(taskId, shell))(startShell(ports, taskId))
    })

  return async ({ request, socket, head }, [taskId = '']) => {
    const shell = await (
      problem ? fail('unusable', problem) : inQueue(starts, taskId, shellOf(taskId))
    )()
    server.handleUpgrade(request, socket, head, (opened) => {
      // The library closes a connection that has a fault.
      opened.on('error', () => undefined)
      // A browser cannot read an HTTP error here, so a refusal is a message.
      if (E.isLeft(shell)) dismiss(opened, { type: 'refused', detail: shell.left.detail })
      else join(opened, shell.right)
    })
  }
}
