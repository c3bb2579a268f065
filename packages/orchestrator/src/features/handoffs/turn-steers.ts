// Passes the user's messages to a running program, and records each one that reaches its model.
import type { Steer, TurnHost } from '@baton/agents'
import type { OfType, TurnMessage } from '@baton/domain'
import { keyedQueue } from '@baton/process'
import type { Attachment } from '@baton/shared'
import { messageOf } from '@baton/shared/internal'

type SteerMessage = OfType<TurnMessage, 'steer'>

export interface TurnSteers extends Pick<TurnHost, 'onSteer'> {
  readonly receive: (message: SteerMessage) => void
}

export interface SteerOptions extends Pick<TurnHost, 'emit'> {
  /** Aborts when the turn is told to stop, or has ended. */
  readonly over: AbortSignal
  /** Puts files that were attached during the turn into its folder. */
  readonly addAttachments: (attachments: readonly Attachment[]) => Promise<void>
  readonly noteDelivered: (messageSeq: number) => void
}

export const turnSteers = (options: SteerOptions): TurnSteers => {
  const { over, emit, addAttachments, noteDelivered } = options
  const inOrder = keyedQueue()
  /** Messages wait here until the program listens. Its folder may not be ready before that. */
  const early: SteerMessage[] = []
  let listener: ((steer: Steer) => void) | null = null

  const sayFault = (error: unknown): void =>
    emit({ type: 'error', content: `Baton could not pass your message on: ${messageOf(error)}` })

  const offer = ({ seq, input, typed, images, attachments }: SteerMessage): void =>
    void inOrder('turn', async () => {
      await addAttachments(attachments)
      if (!over.aborted) listener?.({ input, typed, images, confirm: () => noteDelivered(seq) })
    }).catch(sayFault)

  return {
    receive: (message) => (listener ? offer(message) : void early.push(message)),
    onSteer: (given) => {
      listener = given
      early.splice(0).forEach(offer)
    },
  }
}
