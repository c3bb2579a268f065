// Answers what opencode does not pass on over ACP, where it would wait for ever: its questions, and
// its sub-agents' requests for permission.
import { list, match, nullable, struct, tagged, withDefault } from '@baton/shared/internal'
import { QuestionOptions } from '@baton/shared/internal'
import * as t from 'io-ts'
import { decidePermission, type Action } from '../../../permissions/policy.js'
import { detailOf } from '../../../turn/activity.js'
import type { Turn } from '../../../turn/turn.js'
import { folderNamedIn } from '../tool-calls.js'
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
  tool: nullable(struct({ callID: t.string })),
})
const PermissionAsked = tagged('permission.asked', { properties: Permission })

const Files = struct({
  filepath: nullable(t.string),
  diff: nullable(t.string),
  files: withDefault(list(struct({ filePath: t.string, movePath: nullable(t.string) })), []),
})

const TOOLS: Readonly<Record<string, string>> = { bash: 'Bash', edit: 'Edit', webfetch: 'WebFetch' }

const actionOf = ({ permission, patterns, metadata }: t.TypeOf<typeof Permission>): Action => {
  const tool = TOOLS[permission] ?? permission
  const edited = tool === 'Edit' ? match(Files, metadata) : null
  if (!edited) return { tool, detail: detailOf(metadata) || patterns.join('\n') }
  const several = edited.files.flatMap(({ filePath, movePath }) => [filePath, movePath])
  const paths = (several.length > 0 ? several : [edited.filepath]).flatMap((path) => path ?? [])
  return { tool, detail: paths.join('\n'), paths, patch: edited.diff }
}

/** Does nothing for any other `event`. `inputs` has the input of each running tool call, by its id. */
export const answerRequest = async (
  turn: Turn,
  server: Server,
  session: string,
  inputs: ReadonlyMap<string, unknown>,
  event: unknown,
): Promise<void> => {
  const asked = match(QuestionAsked, event)?.properties
  if (asked) {
    const answers = (await turn.host.askUser(asked.questions))?.map((answer) => [answer])
    await server.send('POST', `/question/${asked.id}/${answers ? 'reply' : 'reject'}`, { answers })
  }
  const request = match(PermissionAsked, event)?.properties
  if (request && request.sessionID !== session) {
    const input = request.permission === 'bash' && inputs.get(request.tool?.callID ?? '')
    const folder = input ? (folderNamedIn(turn.cwd, input) ?? turn.cwd) : null
    const verdict = await decidePermission(turn, { ...actionOf(request), folder })
    const body = verdict.allowed ? { reply: 'once' } : { reply: 'reject', message: verdict.message }
    await server.send('POST', `/permission/${request.id}/reply`, body)
  }
}
