// Answers what opencode does not pass on over ACP, where it would wait for ever: its questions, and
// its sub-agents' requests for permission.
import { list, match, nullable, struct, tagged, withDefault } from '@baton/shared/internal'
import { QuestionOptions } from '@baton/shared/internal'
import * as t from 'io-ts'
import { decidePermission, type Action } from '../../../permissions/policy.js'
import { detailOf } from '../../../turn/activity.js'
import type { Turn } from '../../../turn/turn.js'
import type { Server } from './server.js'

const Question = t.intersection([struct({ question: t.string }), QuestionOptions])
const QuestionAsked = tagged('question.asked', {
  properties: struct({ id: t.string, questions: list(Question) }),
})

const Permission = struct({
  id: t.string,
  sessionID: t.string,
  permission: t.string,
  patterns: list(t.string),
  metadata: t.unknown,
})
const PermissionAsked = tagged('permission.asked', { properties: Permission })

const Files = struct({
  filepath: nullable(t.string),
  files: withDefault(list(struct({ filePath: t.string, movePath: nullable(t.string) })), []),
})

const TOOLS: Readonly<Record<string, string>> = { bash: 'Bash', edit: 'Edit', webfetch: 'WebFetch' }

const actionOf = ({ permission, patterns, metadata }: t.TypeOf<typeof Permission>): Action => {
  const tool = TOOLS[permission] ?? permission
  const edited = tool === 'Edit' ? match(Files, metadata) : null
  if (!edited) return { tool, detail: detailOf(metadata) || patterns.join('\n') }
  const several = edited.files.flatMap(({ filePath, movePath }) => [filePath, movePath])
  const paths = (several.length > 0 ? several : [edited.filepath]).flatMap((path) => path ?? [])
  return { tool, detail: paths.join('\n'), paths }
}

/** Does nothing for any other `event`. */
export const answerRequest = async (
  turn: Turn,
  server: Server,
  session: string,
  event: unknown,
): Promise<void> => {
  const asked = match(QuestionAsked, event)?.properties
  if (asked) {
    const answers = (await turn.host.askUser(asked.questions))?.map((answer) => [answer])
    await server.send('POST', `/question/${asked.id}/${answers ? 'reply' : 'reject'}`, { answers })
  }
  const request = match(PermissionAsked, event)?.properties
  if (request && request.sessionID !== session) {
    const verdict = await decidePermission(turn, actionOf(request))
    const body = verdict.allowed ? { reply: 'once' } : { reply: 'reject', message: verdict.message }
    await server.send('POST', `/permission/${request.id}/reply`, body)
  }
}
