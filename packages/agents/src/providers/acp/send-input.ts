import { methods } from '@agentclientprotocol/sdk'
import type { ClientContext, ContentBlock, PromptResponse } from '@agentclientprotocol/sdk'
import { notice } from '../../turn/activity.js'
import type { Turn } from '../../turn/turn.js'
import { typedCommand } from '../../turn/typed.js'
import type { Companion } from './dialect.js'
import { commandContext, messageBlocks, openingOf, textBlocks } from './prompt.js'
import type { Session } from './session.js'

const WAIT_FOR_COMMAND = "The user's command comes next. Do nothing yet, and reply only with OK."

interface Recipient {
  readonly label: string
  readonly session: Session
  readonly companion: Companion | undefined
  /** The commands that the program has announced over the protocol. */
  readonly listCommands: NonNullable<Companion['listCommands']>
  readonly onReply: (reply: PromptResponse) => void
}

/** Gives the program the turn's input, as a message or a command, and waits for its last reply. */
export const sendInput = async (
  agent: ClientContext,
  turn: Turn,
  { label, session, companion, listCommands, onReply }: Recipient,
): Promise<PromptResponse> => {
  const say = (lack: string): void => turn.host.emit(notice(`${label} ${lack}`))
  const send = async (prompt: ContentBlock[]): Promise<PromptResponse> => {
    if (turn.host.signal.aborted) return { stopReason: 'cancelled' }
    const sessionId = session.id
    const reply = await agent.request(methods.agent.session.prompt, { sessionId, prompt })
    onReply(reply)
    return reply
  }

  if (!session.takesImages && turn.images.length > 0)
    say('cannot be shown pictures, so it was told where the files are.')
  const message = { ...turn, images: session.takesImages ? turn.images : [] }
  const command = typedCommand(turn)
  const expanded = command && (await companion?.expandCommand?.(command))
  if (expanded) {
    const opening = [...openingOf(turn), command.context]
    return send(messageBlocks(turn, { ...message, input: expanded }, opening))
  }

  const offered = command ? await (companion?.listCommands ?? listCommands)() : []
  const isKnown = command && offered.some(({ name }) => name === command.name)
  if (command && !isKnown)
    say(`offers Baton no command /${command.name}, so the model got your message as text.`)
  if (!isKnown) return send(messageBlocks(turn, message, openingOf(turn)))

  const context = commandContext(turn, message, command)
  if (context.length > 0 && companion?.addMessage) await companion.addMessage(context)
  else if (context.length > 0) {
    const reply = await send([...context, ...textBlocks(WAIT_FOR_COMMAND)])
    if (reply.stopReason !== 'end_turn') return reply
  }
  return send(textBlocks(command.text))
}
